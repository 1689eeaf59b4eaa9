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
 * Tests the pairing on seeded timelines whose right pairs are known.
 */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avutil.h"
#include "libavutil/lfg.h"

#include "libavfilter/quality/align/pairing.h"

#define CASES      150
#define MAX_FRAMES 400
#define NONE       (-1)

typedef struct Timeline {
    int count;
    int64_t time[MAX_FRAMES], duration[MAX_FRAMES];
} Timeline;

typedef struct Case {
    AVLFG random;
    QualityPairingConfig config;
    Timeline inputs[QUALITY_NB_INPUTS];
    int truth[MAX_FRAMES]; ///< the reference frame that each distorted one shows, or NONE
    int still;             ///< reference frames up to this one are the same picture
    int noise; ///< if not 0, pictures barely differ, and distorted ones have this much noise

    QualityPairing pairing;
    int paired[MAX_FRAMES], shifts[MAX_FRAMES], nb_shifts, decided, most_held;
} Case;

static const AVRational rates[] = {
    { 12, 1 }, { 15, 1 },       { 24000, 1001 }, { 24, 1 },       { 25, 1 }, { 30000, 1001 },
    { 30, 1 }, { 48000, 1001 }, { 50, 1 },       { 60000, 1001 }, { 60, 1 }, { 120, 1 },
};
static const AVRational time_bases[] = { { 1, 1000 }, { 1, 12800 }, { 1, 90000 }, { 1, 1200000 } };

/** Unrelated noise. The second half is in no reference. */
static QualityThumbnail pictures[2 * MAX_FRAMES];
static char message[1024];

static void keep_error(av_unused void *context, int level, const char *format, va_list arguments)
{
    if (level <= AV_LOG_ERROR)
        vsnprintf(message, sizeof(message), format, arguments);
}

static void make_pictures(void)
{
    AVLFG random;

    av_lfg_init(&random, 0);
    for (size_t n = 0; n < FF_ARRAY_ELEMS(pictures); n++) {
        for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
            pictures[n].samples[i] =
                (int16_t)(av_lfg_get(&random) % (256 * QUALITY_THUMBNAIL_LEVEL));
        ff_quality_thumbnail_measure(&pictures[n]);
    }
}

static int pick(Case *c, int min, int max)
{
    return min + (int)(av_lfg_get(&c->random) % (unsigned)(max - min + 1));
}

#define PICK_FROM(c, array) (array)[pick(c, 0, FF_ARRAY_ELEMS(array) - 1)]

/** Gives frames at the given instants a container's time base and a start of its own. */
static void store(Case *c, enum QualityInput input, const int *instants, int count, AVRational rate)
{
    const AVRational base = PICK_FROM(c, time_bases), tick = av_inv_q(rate);
    const int start = pick(c, -100, 100000);
    Timeline *line  = &c->inputs[input];

    line->count = count;
    for (int i = 0; i < count; i++) {
        const int64_t pts = av_rescale_q(start + (instants ? instants[i] : i), tick, base);

        line->time[i]     = av_rescale_q(pts, base, AV_TIME_BASE_Q);
        line->duration[i] = av_rescale_q(av_rescale_q(1, tick, base), base, AV_TIME_BASE_Q);
    }
    c->config.rates[input] = rate;
}

static int push(Case *c, enum QualityInput input)
{
    const int index        = av_clip((int)c->pairing.tracks[input].count, 0, MAX_FRAMES - 1);
    const int shown        = input == QUALITY_REFERENCE ? index : c->truth[index];
    const int foreign      = shown == NONE || shown >= MAX_FRAMES;
    const unsigned picture = foreign ? MAX_FRAMES + index : FFMAX(shown, c->still);
    QualityFrame frame     = {
        .frame       = av_frame_alloc(),
        .thumbnail   = pictures[picture % FF_ARRAY_ELEMS(pictures)],
        .pushed_time = c->inputs[input].time[index],
        .duration    = c->inputs[input].duration[index],
    };

    av_assert0(frame.frame);
    if (c->noise) {
        const int noise = input == QUALITY_DISTORTED ? c->noise : 0;

        for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
            frame.thumbnail.samples[i] =
                (int16_t)(pictures[MAX_FRAMES - 1].samples[i] / 2 + frame.thumbnail.samples[i] % 8 +
                          pictures[MAX_FRAMES + index].samples[i] % (noise + 1));
        ff_quality_thumbnail_measure(&frame.thumbnail);
    }
    return ff_quality_pairing_push(&c->pairing, input, &frame);
}

static int run(Case *c)
{
    QualityPairing *p = &c->pairing;
    QualityPair pair;
    int step = ff_quality_pairing_init(p, &c->config);

    while (step >= 0 && (step = ff_quality_pairing_next(p, &pair)) >= 0 && step != QUALITY_ENDED) {
        if (step == QUALITY_DECIDED) {
            const int64_t reference = pair.index[QUALITY_REFERENCE];

            av_assert0(pair.index[QUALITY_DISTORTED] == c->decided);
            av_assert0(reference == NONE ||
                       ff_quality_frame(p, QUALITY_REFERENCE, reference)->frame);
            c->nb_shifts            += !!pair.shift;
            c->shifts[c->decided]    = pair.shift;
            c->paired[c->decided++]  = (int)reference;
        } else if (p->tracks[step].count < c->inputs[step].count) {
            step = push(c, step);
        } else {
            av_assert0(!p->tracks[step].ended);
            ff_quality_pairing_end(p, step);
        }
        av_assert0(p->tracks[QUALITY_DISTORTED].held <= QUALITY_LOOKAHEAD + 2);
        av_assert0(p->tracks[QUALITY_REFERENCE].held <= QUALITY_MAX_HELD);
        c->most_held = FFMAX(c->most_held, p->tracks[QUALITY_REFERENCE].held);
    }
    ff_quality_pairing_uninit(p);
    return FFMIN(step, 0);
}

static int counts_are_right(const Case *c)
{
    const QualityCounts *counts = &c->pairing.counts;
    const int distorted         = c->inputs[QUALITY_DISTORTED].count;
    const int reference         = c->inputs[QUALITY_REFERENCE].count;
    char used[MAX_FRAMES]       = { 0 };
    int lone_distorted = 0, lone_reference = 0;

    for (int i = FFMAX(-c->config.offset, 0); i < distorted; i++) {
        if (c->paired[i] == NONE)
            lone_distorted++;
        else
            used[c->paired[i]] = 1;
    }
    for (int i = FFMAX(c->config.offset, 0); i < reference; i++)
        lone_reference += !used[i];
    return c->decided == distorted && counts->frames[QUALITY_DISTORTED] == distorted &&
           counts->frames[QUALITY_REFERENCE] == reference &&
           ff_quality_unpaired(counts, QUALITY_DISTORTED) == lone_distorted &&
           ff_quality_unpaired(counts, QUALITY_REFERENCE) == lone_reference;
}

static int pairs_are_true(const Case *c)
{
    for (int i = 0; i < c->decided; i++)
        if (c->paired[i] != (c->truth[i] < c->inputs[QUALITY_REFERENCE].count ? c->truth[i] : NONE))
            return 0;
    return counts_are_right(c);
}

/** Any time bases, starts, lengths and offset; steady or variable rate; any timestamps missing. */
static int same_frames(Case *c)
{
    const AVRational rate = PICK_FROM(c, rates);
    const int offset = pick(c, -5, 5), longest_gap = pick(c, 1, 3), lost = pick(c, 0, 5);
    int instants[MAX_FRAMES] = { 0 };

    for (int i = 1; i < MAX_FRAMES; i++)
        instants[i] = instants[i - 1] + pick(c, 1, longest_gap);
    store(c, QUALITY_DISTORTED, instants + FFMAX(offset, 0), pick(c, 0, 200), rate);
    store(c, QUALITY_REFERENCE, instants + FFMAX(-offset, 0), pick(c, 0, 200), rate);
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = FFMAX(i + offset, NONE);

    for (int i = 0; lost < QUALITY_NB_INPUTS && i < MAX_FRAMES; i++)
        if (!pick(c, 0, 9))
            c->inputs[lost].time[i] = AV_NOPTS_VALUE;
    c->config.offset = offset;
    c->config.sync   = pick(c, 0, 3) ? QUALITY_SYNC_START : QUALITY_SYNC_INDEX;
    return !run(c) && pairs_are_true(c) && !c->nb_shifts &&
           (c->config.sync == QUALITY_SYNC_START || c->most_held <= 3);
}

/** The declared rates are absent or guessed, but the timestamps show that they do not differ. */
static int same_frames_under_other_rates(Case *c)
{
    const AVRational rate = PICK_FROM(c, rates);

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        store(c, i, NULL, pick(c, 1, 200), rate);
        c->config.rates[i] = pick(c, 0, 1) ? PICK_FROM(c, rates) : (AVRational){ 0, 0 };
    }
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = i;
    return !run(c) && pairs_are_true(c);
}

static int dropped_frames(Case *c)
{
    const AVRational rate = PICK_FROM(c, rates);

    for (int i = 1; i < 100; i++)
        c->truth[i] = c->truth[i - 1] + pick(c, 1, 4);
    store(c, QUALITY_DISTORTED, c->truth, 100, rate);
    store(c, QUALITY_REFERENCE, NULL, pick(c, 1, MAX_FRAMES), rate);
    return !run(c) && pairs_are_true(c) && !c->nb_shifts;
}

/** A constant-rate copy of a reference that pauses. */
static int filled_pauses(Case *c)
{
    const AVRational rate = PICK_FROM(c, rates);
    int instants[40], count = 0;

    for (int i = 0; i < 40; i++) {
        instants[i] = count;
        for (int copies = i == 39 ? 1 : pick(c, 1, 10); copies > 0; copies--)
            c->truth[count++] = i;
    }
    store(c, QUALITY_DISTORTED, NULL, count, rate);
    store(c, QUALITY_REFERENCE, instants, 40, rate);
    return !run(c) && pairs_are_true(c);
}

static int nearest_absolute_time(Case *c)
{
    const Timeline *distorted = &c->inputs[QUALITY_DISTORTED];
    const Timeline *reference = &c->inputs[QUALITY_REFERENCE];
    const int duration        = 20000;

    for (Timeline *line = c->inputs; line < c->inputs + QUALITY_NB_INPUTS; line++) {
        int64_t time = pick(c, -5000, 5000) * INT64_C(100);

        line->count = pick(c, 1, 100);
        for (int i = 0; i < line->count; i++, time += pick(c, 1, 600) * INT64_C(100)) {
            line->time[i]     = time;
            line->duration[i] = duration;
        }
    }
    for (int i = 0; i < distorted->count; i++) {
        const int64_t time = distorted->time[i];

        for (int j = 0; j < reference->count; j++)
            if (FFABS(reference->time[j] - time) < FFABS(reference->time[c->truth[i]] - time))
                c->truth[i] = j;
        if (time < reference->time[0] - duration / 2 ||
            time > reference->time[reference->count - 1] + duration / 2)
            c->truth[i] = NONE;
    }
    c->config.sync = QUALITY_SYNC_PTS;
    return !run(c) && pairs_are_true(c) && !c->nb_shifts;
}

static double store_two_rates(Case *c, int distorted_count, int reference_count)
{
    const int first  = pick(c, 0, FF_ARRAY_ELEMS(rates) - 1);
    const int second = (first + pick(c, 1, FF_ARRAY_ELEMS(rates) - 1)) % (int)FF_ARRAY_ELEMS(rates);

    store(c, QUALITY_DISTORTED, NULL, distorted_count, rates[first]);
    store(c, QUALITY_REFERENCE, NULL, reference_count, rates[second]);
    return av_q2d(rates[second]) / av_q2d(rates[first]);
}

/** The frames that the fps filter, a rounding to the nearest, and ffmpeg -r keep. */
static int converted_rate(Case *c)
{
    const int length = pick(c, 50, MAX_FRAMES), method = pick(c, 0, 2);
    const double ratio = store_two_rates(c, MAX_FRAMES, length);
    int count          = 0;

    for (; count < MAX_FRAMES; count++) {
        const double time = count * ratio;
        const int kept    = method == 0 ? (int)ceil(time + ratio / 2) - 1
                            : method == 1 || ratio < 1
                                ? (int)lrint(time)
                                : FFMAX((int)ceil(time - 1.1 * ratio - 1), count);

        if (kept >= length - (method == 1 || ratio < 1))
            break;
        c->truth[count] = kept;
    }
    c->inputs[QUALITY_DISTORTED].count = count;
    if (!count || run(c) || c->nb_shifts)
        return 0;
    /* Whether the last picture is still within the reference can be a matter of rounding. */
    if (c->paired[count - 1] == NONE && (count - 1) * ratio > length - 1)
        c->truth[count - 1] = NONE;
    return pairs_are_true(c);
}

/** The same frames at a misstated rate, of any lengths and after any still: refused, or right. */
static int misstated_rate(Case *c)
{
    const int length = pick(c, 20, MAX_FRAMES), cut = pick(c, 0, 1);
    const double ratio = store_two_rates(c, length, length);

    c->inputs[cut].count = pick(c, 20, length);
    /* The last picture of both must be on the reference's timeline, or it is never looked at. */
    c->still =
        pick(c, 0, 1) * pick(c, 0, (int)(c->inputs[cut].count / 2.0 / FFMAX(ratio, 1 / ratio)));
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = i;
    if (run(c))
        return 1;
    for (int i = 0; i < c->decided; i++)
        if (c->paired[i] != NONE && FFMAX(c->paired[i], c->still) != FFMAX(i, c->still))
            return 0;
    return 1;
}

static void store_one_rate(Case *c, int distorted_count, int reference_count)
{
    const AVRational rate = PICK_FROM(c, rates);

    store(c, QUALITY_DISTORTED, NULL, distorted_count, rate);
    store(c, QUALITY_REFERENCE, NULL, reference_count, rate);
}

/** Frames are left out, repeated or put in, at the start and later, and the rest are retimed. */
static int shifts(Case *c)
{
    int sizes[MAX_FRAMES] = { 0 }, count = 0, source = 0;

    while (count < 300 && source < 300) {
        const int size = pick(c, -QUALITY_REACH, QUALITY_REACH), repeats = count && pick(c, 0, 1);

        for (int i = 0; i < -size; i++)
            c->truth[count++] = repeats ? source - 1 : NONE;
        source       += FFMAX(size, 0);
        sizes[count]  = size;
        for (int i = pick(c, 25, 60); i > 0; i--)
            c->truth[count++] = source++;
    }
    store_one_rate(c, count, source);
    return !run(c) && pairs_are_true(c) && !memcmp(sizes, c->shifts, sizeof(sizes));
}

/** In a still and noisy scene, a frame is dropped or repeated: found within a few, or refused. */
static int faint_shift(Case *c)
{
    const int start = pick(c, 10, 60), size = pick(c, 0, 1) ? 1 : -1;
    int wrong = 0;

    c->noise = pick(c, 10, 50);
    for (int i = 0; i < 120; i++)
        c->truth[i] = i < start ? i : i + size;
    store_one_rate(c, 120, 120 + size);
    if (run(c))
        return !!strstr(message, "too faintly");
    for (int i = 0; i < 120; i++)
        wrong += c->paired[i] != c->truth[i];
    return wrong <= 10;
}

/** In such a scene, lengths that differ are no reason to suspect a shift. */
static int faint_but_aligned(Case *c)
{
    c->noise = pick(c, 10, 100);
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = i;
    store_one_rate(c, 60, pick(c, 57, 63));
    return !run(c) && pairs_are_true(c) && !c->nb_shifts;
}

/** For a while the picture stands still, or is lost. */
static int back_on_time(Case *c)
{
    const int start = pick(c, 1, 100), end = start + pick(c, 1, 100), frozen = pick(c, 0, 1);

    store_one_rate(c, 210, 210);
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = i < start || i >= end ? i : frozen ? start - 1 : NONE;
    if (run(c))
        return 0;
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = i;
    return pairs_are_true(c) && !c->nb_shifts;
}

/** The timestamps jump at each join, so that they drift far from the pictures. */
static int joined_chunks(Case *c)
{
    Timeline *line   = &c->inputs[QUALITY_DISTORTED];
    const int length = pick(c, 10, 50), percent = pick(c, 10, 300);

    store_one_rate(c, 6 * length, 6 * length);
    for (int i = 0; i < line->count; i++) {
        line->time[i] += i / length * percent * line->duration[i] / 100;
        c->truth[i]    = i;
    }
    return !run(c) && pairs_are_true(c);
}

/** Frames were lost, and the timestamps go on off their grid, as they do at a join. */
static int gap_like_a_join(Case *c)
{
    Timeline *line  = &c->inputs[QUALITY_DISTORTED];
    const int start = pick(c, 2, 30), length = pick(c, 1, 30), percent = pick(c, -25, 25);

    for (int i = 0; i < 60; i++)
        c->truth[i] = i < start ? i : i + length;
    store(c, QUALITY_DISTORTED, c->truth, 60, (AVRational){ 25, 1 });
    store(c, QUALITY_REFERENCE, NULL, 60 + length, (AVRational){ 25, 1 });
    for (int i = start; i < line->count; i++)
        line->time[i] += percent * line->duration[i] / 100;
    return !run(c) && pairs_are_true(c) && !c->nb_shifts;
}

static int offset_beyond_reach(Case *c)
{
    const int seconds = 10, overlap = 40;
    char advice[32];
    int most, offset;

    store_one_rate(c, MAX_FRAMES, MAX_FRAMES);
    most   = FFMIN((int)(seconds * av_q2d(c->config.rates[0])), MAX_FRAMES - overlap);
    offset = pick(c, QUALITY_REACH + 1, most) * (pick(c, 0, 1) ? 1 : -1);
    c->inputs[offset > 0 ? QUALITY_DISTORTED : QUALITY_REFERENCE].count = overlap;
    for (int i = 0; i < MAX_FRAMES; i++)
        c->truth[i] = FFMAX(i + offset, NONE);

    snprintf(advice, sizeof(advice), "offset=%d;", offset);
    if (!run(c) || !strstr(message, advice) || !c->pairing.has_right_offset ||
        c->pairing.right_offset != offset)
        return 0;
    c->config.offset = offset;
    c->decided       = 0;
    return !run(c) && pairs_are_true(c);
}

/** Any one frame of each so many, too far apart for all between them to be held. */
static int sparse_frames(Case *c)
{
    const int step = pick(c, 10, 120), first = pick(c, 0, step - 1), count = MAX_FRAMES / step;

    store(c, QUALITY_DISTORTED, NULL, count, (AVRational){ 120, step });
    store(c, QUALITY_REFERENCE, NULL, MAX_FRAMES, (AVRational){ 120, 1 });
    for (int i = 0; i < count; i++)
        c->truth[i] = first + i * step;
    return !run(c) && pairs_are_true(c);
}

/** Nothing overflows, few frames are held, and the counts add up. */
static int wild_timestamps(Case *c)
{
    static const int64_t wild[] = { INT64_MIN, -INT64_MAX, -INT64_MAX / 9, -1,
                                    0,         1,          INT64_MAX / 9,  INT64_MAX };

    store_two_rates(c, pick(c, 0, 100), pick(c, 0, MAX_FRAMES));
    for (int i = pick(c, 0, 200); i > 0; i--) {
        Timeline *line = &c->inputs[pick(c, 0, 1)];

        (pick(c, 0, 9) ? line->duration : line->time)[pick(c, 0, 99)] = PICK_FROM(c, wild);
    }
    c->config.sync   = pick(c, QUALITY_SYNC_START, QUALITY_SYNC_INDEX);
    c->config.offset = pick(c, -100, 100) * pick(c, 0, 1);
    return run(c) || counts_are_right(c);
}

int main(void)
{
#define PROPERTY(name)                                                                             \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        int (*holds)(Case *c);
    } properties[] = {
        PROPERTY(same_frames),
        PROPERTY(same_frames_under_other_rates),
        PROPERTY(dropped_frames),
        PROPERTY(filled_pauses),
        PROPERTY(nearest_absolute_time),
        PROPERTY(converted_rate),
        PROPERTY(misstated_rate),
        PROPERTY(wild_timestamps),
        PROPERTY(shifts),
        PROPERTY(faint_shift),
        PROPERTY(faint_but_aligned),
        PROPERTY(back_on_time),
        PROPERTY(joined_chunks),
        PROPERTY(gap_like_a_join),
        PROPERTY(offset_beyond_reach),
        PROPERTY(sparse_frames),
    };
    static Case c;
    int failed = 0;

    av_log_set_callback(keep_error);
    make_pictures();
    for (size_t i = 0; i < FF_ARRAY_ELEMS(properties); i++) {
        for (unsigned seed = 0; seed < CASES; seed++) {
            memset(&c, 0, sizeof(c));
            message[0]          = 0;
            c.config.max_offset = INT64_C(10) * AV_TIME_BASE;
            av_lfg_init(&c.random, seed);
            if (properties[i].holds(&c))
                continue;

            printf("%s fails for seed %u: %d frames at %g fps, %d at %g fps, offset %d\n",
                   properties[i].name, seed, c.inputs[0].count, av_q2d(c.config.rates[0]),
                   c.inputs[1].count, av_q2d(c.config.rates[1]), c.config.offset);
            for (int frame = 0; frame < c.decided; frame++)
                if (c.paired[frame] != c.truth[frame])
                    printf(" %d:%d (shows %d)", frame, c.paired[frame], c.truth[frame]);
            printf("\n%s", message);
            failed = 1;
            break;
        }
    }
    return failed;
}
