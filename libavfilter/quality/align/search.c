/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

/**
 * @file
 * A Viterbi search over rules, each of which names a partner for any distorted frame.
 *
 * A path follows one rule at a time. It pays for each frame what the rule's partner costs more than
 * the best one, a toll if the rule is not a usual one, and a price for taking up another rule. So a
 * shift must be both clear and lasting. The constants were fitted to tests/ground_truth.py.
 */

#include <math.h>
#include <string.h>

#include "libavutil/avassert.h"

#include "search.h"

/* The most that one frame costs: enough to leave a cadence for it, but it takes three to shift. */
#define MAX_COST       10
#define MAX_SHIFT_COST 2.4

/* Prices, for taking up a rule. */
#define SHIFT_PRICE   6
#define REPEAT_PRICE  4.5 ///< of going back over frames that stood still
#define MOVED_PRICE   2   ///< more for each that did not, up to two
#define JOIN_PRICE    1
#define CADENCE_PRICE 2.2
#define SMEAR_PRICE   40 ///< as a filter is applied to a whole video
/* The same at the start. */
#define LEADER_PRICE        5.5
#define LATE_START_PRICE    5
#define FIRST_SMEAR_PRICE   3
#define FIRST_CADENCE_PRICE 1.5
#define RARE_PRICE          0.3

/* Encoders save bits by keeping old pictures. So looking late is discounted, and lagging taxed. */
#define STALE_WEIGHT(p)  ((p)->ratio ? 0.4 : 0.15)
#define MAX_DISCOUNT     1
#define LAG_TOLL         0.24
#define CADENCE_LAG_TOLL 0.03
#define LEAD_TOLL        0.07
#define CADENCE_TOLL     0.15
#define SMEAR_TOLL       0.2
#define JOIN_TOLL        18 ///< for leaving out a frame where chunks were joined
/** Of motion under a rate conversion, whose own jerks an encoder evens out. */
#define CONVERTED_WEIGHT 0.35

/** Times so close are a tie that was rounded, by a 90 kHz clock or a finer one. */
#define TIE 16
/** A frame of this pace is as likely a copy of the one before as not. */
#define COPY_PACE 0.2
/** A frame is paired without looking ahead if all other pictures cost this much more. */
#define CLEAR 0.5
/** No motion makes up for a picture that costs this much more than the closest. */
#define HOPELESS 3
/** A frame does not show a picture that costs this much more than the latest pair. */
#define FOREIGN 1.1
/** Frames that go on in order until they are so far from their times have a misstated rate. */
#define DRIFT 4

#define MAX_RATIO  240
#define MAX_PHASES 8
/** One more than the reach is compared, to tell if the closest picture lies beyond it. */
#define MARGIN (QUALITY_REACH + 1)

/** FFmpeg's conversions keep the last frame before so many output frames after an output's time. */
static const double leads[] = { 0, 0.5, 1, -1.1, -0.6 };
/** Temporal filters: the weights, in 16ths, of the next frame, this one and those before it. */
static const int16_t smears[QUALITY_NB_SMEARS][13] = {
    { 5, 6, 5 }, /* B-frames even out jerky motion */
    { 0, 8, 8 },
    { 0, 5, 6, 5 },
    { 0, 4, 4, 4, 4 },
    { 0, 8, 4, 2, 1, 1 },
    { 0, 4, 3, 2, 2, 1, 1, 1, 1, 1 },
    { 0, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1 },
};

enum Rule {
    NEAREST,
    FPS_FILTER,
    FPS_ROUNDING_DOWN,
    OUTPUT_CFR, ///< ffmpeg -r
    OUTPUT_VFR,
    FIRST_SMEAR, ///< the nearest, seen through each of the smears
    FIRST_IN_ORDER = FIRST_SMEAR + QUALITY_NB_SMEARS,
    IN_ORDER   = FIRST_IN_ORDER + QUALITY_REACH, ///< frame after frame; its neighbours are offset
    FIRST_LEAD = IN_ORDER + QUALITY_REACH + 1,   ///< the nearest to a time that is offset
};

enum Kind {
    USUAL,
    SMEAR,
    CADENCE, ///< any other way to convert the rate
    SHIFT,
};

/** What a rule makes of one frame. */
typedef struct Choice {
    int64_t partners[3];    ///< of this frame and the two before it
    double picture, motion; ///< their costs
    double cost, entry;     ///< what a path pays if it keeps to the rule, and if it takes it up
} Choice;

static double end_of(const QualityPairing *p, int64_t reference)
{
    return (double)REFERENCE(p, reference)->time + (double)REFERENCE(p, reference)->duration;
}

/** The last reference frame, up to a limit, before the time at which a conversion looks for one. */
static int64_t last_before(const QualityPairing *p, int64_t distorted, int rule, int64_t limit)
{
    const QualityFrame *frame = DISTORTED(p, distorted);
    const double declared     = p->tracks[QUALITY_DISTORTED].period;
    const double period       = declared ? declared : (double)frame->duration;
    const double rounding     = remainder((double)frame->time, period);
    /* To raise the rate, -r differs from the fps filter only in how it rounds halves. */
    const int repeats = rule == OUTPUT_CFR && p->ratio < 1;
    double time       = (double)frame->time + (double)p->delay +
                        (repeats ? leads[FPS_FILTER] * period + TIE : leads[rule] * period - TIE);
    int64_t kept      = ff_quality_known(p, limit);

    /* The conversion saw the time before a container rounded it. */
    if (fabs(rounding) <= QUALITY_TIME_TOLERANCE)
        time -= rounding;
    /* -r goes by the ends of frames, which can overlap. */
    while (ff_quality_known(p, kept - 1) < kept &&
           (rule >= OUTPUT_CFR ? end_of(p, kept - 1) : (double)REFERENCE(p, kept)->time) > time)
        kept--;
    return kept + (frame->nearest >= p->tracks[QUALITY_REFERENCE].count && time > end_of(p, kept));
}

/** In reference frames. */
static double lead_of(const QualitySearch *s, int rule)
{
    return (rule - FIRST_LEAD + 0.5) / s->phases - s->behind + 0.5;
}

static int64_t partner_of(const QualityPairing *p, int64_t distorted, int rule)
{
    const QualityFrame *frame = DISTORTED(p, distorted);
    const int64_t in_order    = distorted + p->search.diagonal;

    if (rule >= FIRST_LEAD)
        return frame->nearest + lrint(frame->phase + lead_of(&p->search, rule));
    if (rule >= FIRST_IN_ORDER)
        return in_order + rule - IN_ORDER;
    if (rule == NEAREST || rule >= FIRST_SMEAR || !p->ratio || frame->time == AV_NOPTS_VALUE)
        return frame->nearest;
    /* Until it has fallen that far behind, -r drops nothing. */
    return FFMAX(last_before(p, distorted, rule, frame->nearest + p->search.ahead),
                 rule < OUTPUT_CFR ? 0 : FFMIN(in_order, frame->nearest));
}

/** Whether a rate conversion alone can keep a frame that is so far from the nearest. */
static int is_cadence(const QualityPairing *p, double lead)
{
    return p->ratio &&
           lead >= (p->ratio < 1 ? leads[OUTPUT_CFR] : MARGIN - p->search.behind - 0.5) &&
           lead <= p->search.ahead - MARGIN + 0.5;
}

void ff_quality_search_start(QualityPairing *p, int64_t first)
{
    QualitySearch *s   = &p->search;
    const double ratio = FFMIN(p->ratio, MAX_RATIO);
    int span;

    s->behind   = MARGIN + (int)ceil(-leads[OUTPUT_CFR] * ratio) + !!ratio;
    s->ahead    = MARGIN + (int)ceil(ratio);
    span        = s->behind + s->ahead - 1;
    s->phases   = FFMIN((QUALITY_MAX_RULES - FIRST_LEAD) / span, ratio ? MAX_PHASES : 1);
    s->nb_rules = FIRST_LEAD + span * s->phases;
    s->joined   = 0;
    p->started = p->searched = first;
}

double ff_quality_step_cost(const QualityPairing *p, int64_t distorted, const int64_t partners[3])
{
    const int64_t now           = ff_quality_known(p, partners[0]);
    const QualityMotion *motion = &REFERENCE(p, now)->motion;
    QualityMotion step;

    /* Otherwise a negated video would move to any other frame. */
    if (!ff_quality_pictures_related(&DISTORTED(p, distorted)->thumbnail, ff_quality_shown(p, now)))
        return 0;
    if (now != ff_quality_known(p, partners[1]) + 1 ||
        now != ff_quality_known(p, partners[2]) + 2) {
        ff_quality_motion_measure(&step, ff_quality_shown(p, now), ff_quality_shown(p, partners[1]),
                                  ff_quality_shown(p, partners[2]));
        motion = &step;
    }
    return ff_quality_motion_cost(&DISTORTED(p, distorted)->motion, motion) *
           (p->ratio ? CONVERTED_WEIGHT : 1);
}

static void compare_smear(QualityPairing *p, int smear, Choice *choice)
{
    const QualityFrame *frame = DISTORTED(p, p->searched);
    const int64_t age         = p->searched - p->started;
    QualityThumbnail *latest = p->search.smeared[smear], *now = &latest[age % 3];
    QualityThumbnail sum = { 0 };
    QualityMotion motion;

    for (int tap = 0; tap < (int)FF_ARRAY_ELEMS(*smears); tap++) {
        const int16_t *samples = ff_quality_shown(p, frame->nearest + 1 - tap)->samples;

        if (!smears[smear][tap])
            continue;
        for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
            sum.samples[i] = (int16_t)(sum.samples[i] + samples[i] * smears[smear][tap]);
    }
    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
        now->samples[i] = (int16_t)((int16_t)(sum.samples[i] + 8) >> 4);
    ff_quality_thumbnail_measure(now);
    ff_quality_motion_measure(&motion, now, &latest[FFMAX(age - 1, 0) % 3],
                              &latest[FFMAX(age - 2, 0) % 3]);
    choice->picture = ff_quality_picture_cost(&frame->thumbnail, now, 0);
    choice->motion  = ff_quality_pictures_related(&frame->thumbnail, now)
                          ? ff_quality_motion_cost(&frame->motion, &motion)
                          : 0;
}

/**
 * Fills in what each rule makes of p->searched, with the closest picture at a cost of 0.
 *
 * @return the closest picture, counted from the nearest
 */
static int compare_rules(QualityPairing *p, Choice *choices)
{
    const QualitySearch *s = &p->search;
    const int64_t n = p->searched, nearest         = DISTORTED(p, n)->nearest;
    Choice storage[QUALITY_MAX_RULES], *candidates = storage + s->behind;
    int closest = 0;

    for (int i = -s->behind; i <= s->ahead; i++)
        candidates[i] = (Choice){ { INT64_MIN }, ff_quality_cost(p, n, nearest + i) };
    for (int i = -s->behind; i <= s->ahead; i++)
        if (candidates[i].picture < candidates[closest].picture)
            closest = i;
    DISTORTED(p, n)->clear = !p->ratio && p->partner >= 0;
    for (int i = -s->behind; i <= s->ahead; i++)
        if (i && candidates[i].picture < candidates[0].picture + CLEAR &&
            ff_quality_known(p, nearest + i) == nearest + i)
            DISTORTED(p, n)->clear = 0;

    for (int rule = 0; rule < s->nb_rules; rule++) {
        Choice *choice = &choices[rule];
        int64_t place;

        *choice = (Choice){ .picture = INFINITY };
        for (int age = 0; age < 3; age++)
            choice->partners[age] = partner_of(p, FFMAX(n - age, p->started), rule);
        place = choice->partners[0] - nearest;
        if (place < -s->behind || place > s->ahead)
            continue;
        /* Many rules agree. */
        if (memcmp(candidates[place].partners, choice->partners, sizeof(choice->partners))) {
            choice->picture = candidates[place].picture;
            if (rule < FIRST_SMEAR || choice->picture < candidates[closest].picture + HOPELESS)
                choice->motion = ff_quality_step_cost(p, n, choice->partners);
            candidates[place] = *choice;
        }
        *choice = candidates[place];
        if (rule >= FIRST_SMEAR && rule < FIRST_IN_ORDER && !p->ratio)
            compare_smear(p, rule - FIRST_SMEAR, choice);
        choice->picture -= candidates[closest].picture;
        /* The first picture cannot be stale. */
        if (n > p->tracks[QUALITY_DISTORTED].skip && place > closest && choice->picture > 0)
            choice->picture =
                FFMAX(choice->picture * STALE_WEIGHT(p), choice->picture - MAX_DISCOUNT);
    }
    return closest;
}

static enum Kind kind_of(const QualityPairing *p, int rule)
{
    if (rule < FIRST_IN_ORDER)
        return rule < FIRST_SMEAR ? USUAL : SMEAR;
    if (rule < FIRST_LEAD)
        return p->ratio && rule == IN_ORDER ? CADENCE : SHIFT;
    return is_cadence(p, lead_of(&p->search, rule)) ? CADENCE : SHIFT;
}

/** Whether steady timestamps jump by a fraction of a frame at p->searched, as between chunks. */
static int is_join(const QualityPairing *p)
{
    const double period = p->tracks[QUALITY_DISTORTED].period;
    double times[3];

    if (!p->same_rate || p->uneven || p->searched < p->tracks[QUALITY_DISTORTED].skip + 2)
        return 0;
    for (int age = 0; age < 3; age++) {
        if (DISTORTED(p, p->searched - age)->time == AV_NOPTS_VALUE)
            return 0;
        times[age] = (double)DISTORTED(p, p->searched - age)->time;
    }
    return fabs(times[1] - times[2] - period) <= QUALITY_TIME_TOLERANCE &&
           fabs(remainder(times[0] - times[1], period)) > QUALITY_TIME_TOLERANCE;
}

static int goes_on(const Choice *choice)
{
    return choice->partners[0] == choice->partners[1] + 1;
}

static double start_price(const QualityPairing *p, int rule, int lags)
{
    switch (kind_of(p, rule)) {
    case USUAL:
        /* None of FFmpeg's conversions keeps the nearest frame, and few are told to round down. */
        return RARE_PRICE *
               (rule == FPS_ROUNDING_DOWN || (rule == NEAREST && p->ratio && !p->same_rate));
    case SMEAR:
        return FIRST_SMEAR_PRICE;
    case CADENCE:
        return FIRST_CADENCE_PRICE;
    default:
        if (p->ratio || p->counts.pairs)
            return SHIFT_PRICE;
        return lags ? LEADER_PRICE : LATE_START_PRICE;
    }
}

/** What a path pays for taking up a rule at p->searched. */
static double price_of(const QualityPairing *p, int rule, const Choice *choices, int joined)
{
    const enum Kind kind  = kind_of(p, rule);
    const int64_t partner = choices[rule].partners[0];
    int64_t step;
    double moved = 0;

    if (p->searched == p->started)
        return start_price(p, rule, partner < choices[NEAREST].partners[0]);
    if (kind == SMEAR)
        return SMEAR_PRICE;
    if (p->ratio)
        return kind == SHIFT || rule == IN_ORDER ? SHIFT_PRICE : CADENCE_PRICE;

    step = partner - choices[DISTORTED(p, p->searched - 1)->rule].partners[1];
    /* Where chunks were joined, the timestamps jump and the pictures go on. */
    if (kind == SHIFT && step == 1 && !goes_on(&choices[NEAREST]))
        return joined ? 0 : JOIN_PRICE;
    if (step > 0)
        return SHIFT_PRICE;
    for (int64_t n = FFMAX(p->searched + step - 1, p->started); n < p->searched; n++)
        moved += DISTORTED(p, n)->pace / (DISTORTED(p, n)->pace + COPY_PACE);
    return REPEAT_PRICE + MOVED_PRICE * FFMIN(moved, 2);
}

static double pace_of(const QualityPairing *p, int closest, const Choice *choices)
{
    const int64_t *on_time = choices[NEAREST].partners;
    QualityMotion expected;

    /* A higher rate is meant to repeat frames, and -r starts with neighbours however low it is. */
    if (p->searched == p->started || (p->ratio && p->ratio < 1 && closest >= -1) ||
        (p->ratio >= 2 && goes_on(&choices[OUTPUT_CFR])))
        return 1;
    ff_quality_motion_measure(&expected, ff_quality_shown(p, on_time[0]),
                              ff_quality_shown(p, on_time[1]), ff_quality_shown(p, on_time[2]));
    return DISTORTED(p, p->searched)->motion.change.variance / (expected.change.variance + 1.5);
}

/** What the smears pay where a leader ends. In steady motion, nothing else tells the two apart. */
static double leader_toll(const QualityPairing *p, const Choice *on_time)
{
    const QualityFrame *frame = DISTORTED(p, p->searched);
    const int64_t number      = p->searched - p->tracks[QUALITY_DISTORTED].skip;

    if (!number || number > QUALITY_REACH ||
        ff_quality_thumbnail_is_blank(ff_quality_shown(p, on_time->partners[1])))
        return 0;
    /* A cut from black, and not a fade. */
    if (ff_quality_thumbnail_is_blank(&DISTORTED(p, p->searched - 1)->thumbnail) &&
        frame->thumbnail.variance > ff_quality_shown(p, on_time->partners[0])->variance / 2)
        return MAX_COST;
    /* A starved encode stands still too, but only where the next picture is much the same. */
    if (number == 1 && ff_quality_liveliness(frame) < 0.2)
        return FFMIN(1.3 + 8 * on_time->picture, MAX_COST);
    return 0;
}

/** Fills in what a path that follows each rule pays for p->searched. */
static void weigh_rules(const QualityPairing *p, int closest, Choice *choices, int joined)
{
    const QualityFrame *frame = DISTORTED(p, p->searched);
    const Choice *on_time     = &choices[NEAREST];
    const int out_of_reach    = closest == p->search.ahead ||
                                (closest == -p->search.behind &&
                                 frame->nearest + closest >= p->tracks[QUALITY_REFERENCE].skip);
    const int so_far    = p->searched > p->started ? DISTORTED(p, p->searched - 1)->rule : NEAREST;
    const double weight = ff_quality_liveliness(frame);
    const double leader = leader_toll(p, on_time);
    double least        = INFINITY;

    for (int rule = 0; rule < p->search.nb_rules; rule++)
        least = FFMIN(least, choices[rule].picture + choices[rule].motion);

    for (int rule = 0; rule < p->search.nb_rules; rule++) {
        const enum Kind kind  = kind_of(p, rule);
        Choice *choice        = &choices[rule];
        const int64_t partner = choice->partners[0];
        const int exists      = ff_quality_known(p, partner) == partner;
        const int lags        = partner < on_time->partners[0];
        double cost           = out_of_reach ? 0
                                             : FFMIN(choice->picture + choice->motion - least,
                                                     p->ratio ? MAX_COST : MAX_SHIFT_COST);

        /* A freeze says nothing against the timestamps, nor a missing end against the rule so far. */
        if (p->ratio || kind != SHIFT)
            cost *= weight;
        if (partner >= p->tracks[QUALITY_REFERENCE].count && (rule == so_far || kind == SHIFT))
            cost = rule == so_far ? 0 : on_time->cost;
        if (rule != NEAREST && !exists)
            cost = FFMIN(cost, on_time->cost);
        else if (kind == SMEAR)
            cost = FFMIN(cost + SMEAR_TOLL, FFMAX(cost, on_time->cost)) + leader;
        else if (kind == SHIFT)
            cost += rule == IN_ORDER && p->search.joined ? 0 : lags ? LAG_TOLL : LEAD_TOLL;
        else
            cost += (kind == CADENCE) * CADENCE_TOLL + lags * CADENCE_LAG_TOLL;
        choice->cost = cost + (joined && !goes_on(choice)) * JOIN_TOLL;
        /* Across a shift, the new rule need not explain the motion. */
        choice->entry =
            p->searched == p->started
                ? choice->cost
                : av_clipd(choice->picture + FFMIN(choice->motion, choices[so_far].motion) - least,
                           0, MAX_COST);
    }
}

void ff_quality_search_add(QualityPairing *p)
{
    QualitySearch *s    = &p->search;
    QualityFrame *frame = DISTORTED(p, p->searched);
    const int starts = p->searched == p->started, joined = is_join(p);
    const double cheapest = starts ? 0 : s->costs[DISTORTED(p, p->searched - 1)->rule];
    Choice choices[QUALITY_MAX_RULES];
    int closest;

    av_assert0(s->nb_rules > FIRST_LEAD);
    closest      = compare_rules(p, choices);
    frame->pace  = pace_of(p, closest, choices);
    s->joined   |= joined && !goes_on(&choices[NEAREST]);
    weigh_rules(p, closest, choices, joined);
    frame->rule = NEAREST;
    for (int rule = 0; rule < s->nb_rules; rule++) {
        const Choice *choice = &choices[rule];
        const double entry   = price_of(p, rule, choices, joined) + choice->entry;

        s->costs[rule] = starts ? INFINITY : s->costs[rule] - cheapest + choice->cost;
        if (entry < s->costs[rule]) {
            s->costs[rule] = entry;
            s->since[rule] = p->searched;
        }
        if (s->costs[rule] < s->costs[frame->rule])
            frame->rule = rule;
    }
    frame->since = s->since[frame->rule];
}

/** Returns -1 if none of the frames from first to last is held. */
static int64_t closest_held(const QualityPairing *p, int64_t distorted, int64_t first, int64_t last)
{
    int64_t closest = -1;
    double least    = INFINITY;

    for (int64_t i = ff_quality_known(p, first); i <= ff_quality_known(p, last); i++) {
        const double cost = REFERENCE(p, i)->frame ? ff_quality_cost(p, distorted, i) : INFINITY;

        if (cost < least) {
            least   = cost;
            closest = i;
        }
    }
    return closest;
}

/** Both ways round, as any picture explains a flat one. */
static int shows(const QualityPairing *p, int64_t reference)
{
    const QualityThumbnail *a = &DISTORTED(p, p->next)->thumbnail,
                           *b = ff_quality_shown(p, reference);

    return fmax(ff_quality_picture_cost(a, b, 0), ff_quality_picture_cost(b, a, 0)) <
           p->cost + FOREIGN;
}

QualityMatch ff_quality_search_match(const QualityPairing *p)
{
    const QualityFrame *frame = DISTORTED(p, p->next), *end = DISTORTED(p, p->searched - 1);
    int64_t resumes = INT64_MAX, partner, moved; /* the first partner of the path's next rule */
    int shifted;

    for (; end->since > p->next; end = DISTORTED(p, end->since - 1)) {
        resumes = partner_of(p, end->since, end->rule);
        /* Copies of the first picture are a leader like any other. */
        if (!p->ratio && p->partner < 0 && resumes <= p->tracks[QUALITY_REFERENCE].skip + 1) {
            resumes = INT64_MAX;
            break;
        }
    }
    partner = partner_of(p, p->next, end->rule);
    moved   = partner - frame->nearest;
    shifted =
        end->rule >= FIRST_IN_ORDER && moved &&
        !is_cadence(p, end->rule >= FIRST_LEAD ? lead_of(&p->search, end->rule) : (double)moved);

    if (!shifted && end->rule >= FIRST_LEAD &&
        ff_quality_known(p, frame->nearest) == frame->nearest)
        partner = ff_quality_known(p, partner);
    /* No later frame can confirm a shift of the last one. */
    if (partner == p->partner + 2 && ff_quality_known(p, partner) == partner - 1 && !p->ratio &&
        shows(p, partner - 1))
        partner--;
    if (ff_quality_known(p, partner) != partner)
        return (QualityMatch){ partner };
    if (end->rule == IN_ORDER && p->ratio && !p->same_rate)
        return (QualityMatch){ partner, .misstated = FFABS(moved) >= DRIFT &&
                                                     !is_cadence(p, (double)moved) };

    /* Where the path goes back, frames were put in: repeats, or pictures from elsewhere. */
    if (partner >= resumes || partner < p->partner ||
        (shifted && partner == p->partner && !p->ratio)) {
        if (p->partner < 0 && !p->ratio)
            return (QualityMatch){ -1 };
        partner = closest_held(p, p->next, p->partner, FFMAX(p->partner, FFMIN(resumes, partner)));
        return (QualityMatch){ p->ratio || shows(p, partner) ? partner : -1 };
    }
    if (!REFERENCE(p, partner)->frame)
        partner = closest_held(p, p->next, p->partner, frame->nearest + p->search.ahead);
    return (QualityMatch){ partner, shifted ? (int)(partner - frame->nearest) : 0 };
}

void ff_quality_search_thin(QualityPairing *p)
{
    QualityTrack *track  = &p->tracks[QUALITY_REFERENCE];
    const int64_t newest = track->count - 1;
    const int64_t end    = FFMIN(p->next + QUALITY_OVERLAP, p->tracks[QUALITY_DISTORTED].count);
    int64_t wanted[QUALITY_OVERLAP * (FIRST_SMEAR + 4)];
    int nb_wanted = 0;

    for (int64_t n = p->next; n < end; n++) {
        const int64_t closest = closest_held(p, n, track->oldest, newest);

        for (int i = -1; i <= 1; i++)
            wanted[nb_wanted++] = ff_quality_known(p, closest + i);
        for (int rule = 0; rule < FIRST_SMEAR; rule++)
            wanted[nb_wanted++] = ff_quality_known(p, last_before(p, n, rule, newest));
        wanted[nb_wanted++] = ff_quality_known(p, last_before(p, n, NEAREST, newest) + 1);
    }
    for (int64_t index = track->oldest; index < newest; index++) {
        int keep = 0;

        for (int i = 0; i < nb_wanted; i++)
            keep |= wanted[i] == index;
        if (!keep)
            ff_quality_release(track, index);
    }
}
