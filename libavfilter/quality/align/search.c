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

#include "libavutil/avassert.h"

#include "search.h"

/* The most that one frame costs: enough to leave a cadence for it, but it takes three to shift. */
#define MAX_COST       10
#define MAX_SHIFT_COST 2.4

#define SHIFT_PRICE   5
#define JOIN_PRICE    0.5
#define CADENCE_PRICE 2.2
#define SMEAR_PRICE   40 ///< after the start, as a filter is applied to a whole video

/* Encoders save bits by keeping old pictures. So looking late is discounted, and lagging taxed. */
#define STALE_WEIGHT     0.3
#define MAX_DISCOUNT     1
#define LAG_TOLL         0.12
#define CADENCE_LAG_TOLL 0.03
#define LEAD_TOLL        0.06
#define CADENCE_TOLL     0.04
#define LEADER_TOLL      2
#define SMEAR_TOLL       0.2

/** A frame is frozen if its change has less variance than this, given that of the reference's. */
#define FROZEN(expected) (0.05 * (expected) + 0.1)
/** A frame is paired without looking ahead if all other pictures cost this much more. */
#define CLEAR 0.5
/** A frame does not show a picture that costs this much more than the latest pair. */
#define FOREIGN 1.1
/** Frames that go on in order until they are so far from their times have a misstated rate. */
#define DRIFT 4

#define MAX_RATIO  240
#define MAX_PHASES 8
/** One more than the reach is compared, to tell if the closest picture lies beyond it. */
#define MARGIN (QUALITY_REACH + 1)

/** FFmpeg's conversions keep the last frame before so many output frames after an output's time. */
static const double leads[] = { 0, 0.5, -1.1, -0.6 };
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

static const double start_prices[] = { [SMEAR] = 3, [CADENCE] = 0.6, [SHIFT] = SHIFT_PRICE };

/** What a rule makes of one frame. */
typedef struct Choice {
    int64_t partner, previous;
    double picture, change; ///< their costs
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
    double time =
        (double)frame->time + (double)p->delay + leads[rule] * period - QUALITY_TIME_ROUNDING;
    int64_t kept = ff_quality_known(p, limit);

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
                 rule == FPS_FILTER ? 0 : FFMIN(in_order, frame->nearest));
}

/** Whether a rate conversion alone can keep a frame that is so far from the nearest. */
static int is_cadence(const QualityPairing *p, double lead)
{
    return p->ratio && lead >= MARGIN - p->search.behind - 0.5 &&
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
    p->started = p->searched = first;
}

double ff_quality_step_cost(const QualityPairing *p, int64_t distorted, int64_t reference,
                            int64_t previous)
{
    const QualityThumbnail *change = &DISTORTED(p, distorted)->change;
    QualityThumbnail step;

    reference = ff_quality_known(p, reference);
    previous  = ff_quality_known(p, previous);
    if (reference - previous <= 1)
        return reference > previous
                   ? ff_quality_change_cost(change, &REFERENCE(p, reference)->change)
                   : 0;
    ff_quality_thumbnail_subtract(&step, ff_quality_shown(p, reference),
                                  ff_quality_shown(p, previous));
    return ff_quality_change_cost(change, &step);
}

static void compare_smear(QualityPairing *p, int smear, Choice *choice)
{
    const QualityFrame *frame = DISTORTED(p, p->searched);
    QualityThumbnail *before  = &p->search.smeared[smear];
    QualityThumbnail now      = { 0 }, step;

    for (int age = 0; age < (int)FF_ARRAY_ELEMS(*smears); age++) {
        const int16_t *samples = ff_quality_shown(p, frame->nearest + 1 - age)->samples;

        if (!smears[smear][age])
            continue;
        for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
            now.samples[i] = (int16_t)(now.samples[i] + samples[i] * smears[smear][age]);
    }
    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
        now.samples[i] = (int16_t)((int16_t)(now.samples[i] + 8) >> 4);
    ff_quality_thumbnail_measure(&now);
    ff_quality_thumbnail_subtract(&step, &now, p->searched > p->started ? before : &now);
    choice->picture = ff_quality_picture_cost(&frame->thumbnail, &now, 0);
    choice->change  = ff_quality_change_cost(&frame->change, &step);
    *before         = now;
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
        candidates[i] = (Choice){ nearest + i, INT64_MIN, ff_quality_cost(p, n, nearest + i), 0 };
    for (int i = -s->behind; i <= s->ahead; i++)
        if (candidates[i].picture < candidates[closest].picture)
            closest = i;
    DISTORTED(p, n)->clear = !p->ratio && p->partner >= 0;
    for (int i = -s->behind; i <= s->ahead; i++)
        if (i && candidates[i].picture < candidates[0].picture + CLEAR &&
            ff_quality_known(p, nearest + i) == nearest + i)
            DISTORTED(p, n)->clear = 0;

    for (int rule = 0; rule < s->nb_rules; rule++) {
        const int64_t place    = partner_of(p, n, rule) - nearest;
        const int64_t previous = partner_of(p, n - (n > p->started), rule);
        Choice *choice         = &choices[rule];

        *choice = (Choice){ nearest + place, previous, INFINITY, 0 };
        if (place < -s->behind || place > s->ahead)
            continue;
        /* Many rules agree. */
        if (candidates[place].previous != previous)
            candidates[place].change = ff_quality_step_cost(p, n, choice->partner, previous);
        candidates[place].previous = previous;
        *choice                    = candidates[place];
        if (rule >= FIRST_SMEAR && rule < FIRST_IN_ORDER && !p->ratio)
            compare_smear(p, rule - FIRST_SMEAR, choice);
        choice->picture -= candidates[closest].picture;
        if (place > closest && choice->picture > 0)
            choice->picture = FFMAX(choice->picture * STALE_WEIGHT, choice->picture - MAX_DISCOUNT);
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

/** What a path pays for taking up a rule at p->searched. */
static double price_of(const QualityPairing *p, int rule, const Choice *choices)
{
    const enum Kind kind = kind_of(p, rule);
    const Choice *best;

    if (p->searched == p->started)
        return start_prices[kind];
    if (kind == SMEAR)
        return SMEAR_PRICE;
    if (p->ratio)
        return kind == SHIFT || rule == IN_ORDER ? SHIFT_PRICE : CADENCE_PRICE;

    /* Where chunks were joined, the timestamps jump and the pictures go on. */
    best = &choices[DISTORTED(p, p->searched - 1)->rule];
    return kind == SHIFT && choices[rule].partner == best->previous + 1 &&
                   choices[NEAREST].partner != choices[NEAREST].previous + 1
               ? JOIN_PRICE
               : SHIFT_PRICE;
}

/** From 0 if p->searched stands still while the reference moves on, to 1. */
static double liveliness(const QualityPairing *p, int closest, const Choice *choices)
{
    const Choice *on_time = &choices[NEAREST], *output = &choices[OUTPUT_CFR];
    QualityThumbnail expected;

    /* A higher rate is meant to repeat frames, and -r starts with neighbours however low it is. */
    if (p->searched == p->started || (p->ratio && p->ratio < 1 && closest >= -1) ||
        (p->ratio >= 2 && output->partner == output->previous + 1))
        return 1;
    ff_quality_thumbnail_subtract(&expected, ff_quality_shown(p, on_time->partner),
                                  ff_quality_shown(p, on_time->previous));
    return fmin(DISTORTED(p, p->searched)->change.variance / FROZEN(expected.variance), 1);
}

/** Fills in what a path that follows each rule pays for p->searched. */
static void weigh_rules(const QualityPairing *p, int closest, Choice *choices)
{
    const QualityFrame *frame = DISTORTED(p, p->searched);
    const Choice *on_time     = &choices[NEAREST];
    const int out_of_reach    = closest == p->search.ahead ||
                                (closest == -p->search.behind &&
                                 frame->nearest + closest >= p->tracks[QUALITY_REFERENCE].skip);
    const int so_far    = p->searched > p->started ? DISTORTED(p, p->searched - 1)->rule : NEAREST;
    const double weight = liveliness(p, closest, choices);
    /* In steady motion, only its first frames tell a video with a leader from a smeared one. */
    const int leader = p->searched <= p->tracks[QUALITY_DISTORTED].skip + 1 &&
                       !ff_quality_thumbnail_is_blank(ff_quality_shown(p, 0)) &&
                       (weight < 0.2 || ff_quality_thumbnail_is_blank(&frame->thumbnail));
    double least     = INFINITY;

    for (int rule = 0; rule < p->search.nb_rules; rule++)
        least = FFMIN(least, choices[rule].picture + choices[rule].change);

    for (int rule = 0; rule < p->search.nb_rules; rule++) {
        const enum Kind kind = kind_of(p, rule);
        Choice *choice       = &choices[rule];
        const int exists     = ff_quality_known(p, choice->partner) == choice->partner;
        const int lags       = choice->partner < on_time->partner;
        double cost          = out_of_reach ? 0
                                            : FFMIN(choice->picture + choice->change - least,
                                                    p->ratio ? MAX_COST : MAX_SHIFT_COST);

        /* A freeze says nothing against the timestamps, nor a missing end against the rule so far. */
        if (p->ratio || kind != SHIFT)
            cost *= weight;
        if (rule == so_far && choice->partner >= p->tracks[QUALITY_REFERENCE].count)
            cost = 0;
        if (rule != NEAREST && !exists)
            cost = FFMIN(cost, on_time->cost);
        else if (kind == SMEAR)
            cost = FFMIN(cost + SMEAR_TOLL, FFMAX(cost, on_time->cost)) + leader * LEADER_TOLL;
        else if (kind == SHIFT)
            cost += lags ? LAG_TOLL : LEAD_TOLL;
        else
            cost += (kind == CADENCE) * CADENCE_TOLL + lags * CADENCE_LAG_TOLL;
        choice->cost = cost;
        /* Across a shift, the new rule need not explain the change. */
        choice->entry =
            p->searched == p->started
                ? cost
                : av_clipd(choice->picture + FFMIN(choice->change, choices[so_far].change) - least,
                           0, MAX_COST);
    }
}

void ff_quality_search_add(QualityPairing *p)
{
    QualitySearch *s      = &p->search;
    QualityFrame *frame   = DISTORTED(p, p->searched);
    const int starts      = p->searched == p->started;
    const double cheapest = starts ? 0 : s->costs[DISTORTED(p, p->searched - 1)->rule];
    Choice choices[QUALITY_MAX_RULES];

    av_assert0(s->nb_rules > FIRST_LEAD);
    weigh_rules(p, compare_rules(p, choices), choices);
    frame->rule = NEAREST;
    for (int rule = 0; rule < s->nb_rules; rule++) {
        const Choice *choice = &choices[rule];
        const double entry   = price_of(p, rule, choices) + choice->entry;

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
