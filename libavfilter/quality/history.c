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

#include <string.h>

#include "history.h"
#include "notes.h"
#include "quality.h"

av_cold int ff_quality_history_init(QualityHistory *history, AVFilterContext *ctx,
                                    const QualityBackend *backend,
                                    const QualityFeatureSet *features)
{
    const QualityFeature difference = ff_quality_feature(&ff_quality_frame_difference);
    const QualityRequest request    = { .features = &history->difference, .urgent = 1 };

    history->features = features;
    for (int i = 0; i < features->nb_features; i++) {
        if (features->features[i]->type == &ff_quality_motion) {
            const int lag = ff_quality_motion_lag(features->features[i]);

            history->lag = FFMAX(history->lag, lag);
            ff_quality_ring_init(&history->differences[lag - 1].ring, ctx, backend, &request);
        }
    }
    return history->lag ? ff_quality_features_add(ctx, &history->difference, &difference, 0, 0) : 0;
}

static int collect(QualityDifferences *differences)
{
    const int64_t *results;
    QualityJob job;
    double *difference;
    int ret = ff_quality_ring_collect(&differences->ring, 1, &job, &results);

    if (ret < 0)
        return ret;
    difference  = &differences->of[job.number % QUALITY_HISTORY_SIZE];
    *difference = ff_quality_motion_difference(&differences->ring.plan, results);
    ret         = ff_quality_note(job.frames[1], QUALITY_NOTE_DIFFERENCE, job.frames[0], difference,
                                  sizeof(*difference));
    ff_quality_job_free(&job);
    return ret;
}

static int same_size(const AVFrame *a, const AVFrame *b)
{
    return ff_quality_visible_width(a) == ff_quality_visible_width(b) &&
           ff_quality_visible_height(a) == ff_quality_visible_height(b);
}

static int measure(QualityDifferences *differences, const AVFrame *earlier, const AVFrame *later,
                   int64_t number)
{
    const double *noted =
        ff_quality_find_note(later, QUALITY_NOTE_DIFFERENCE, earlier, sizeof(*noted));
    QualityJob job = { .number = number };
    int ret        = 0;

    /* After a change of size, as at the start, there is nothing to compare with. */
    differences->of[number % QUALITY_HISTORY_SIZE] = noted ? *noted : 0;
    if (noted || !earlier || !same_size(earlier, later))
        return 0;

    if (!(job.frames[0] = av_frame_clone(earlier)) || !(job.frames[1] = av_frame_clone(later)))
        ret = AVERROR(ENOMEM);
    for (int i = 0; i < 2 && !ret; i++)
        ret = ff_quality_load(differences->ring.ctx, QUALITY_REFERENCE, &job.frames[i]);
    while (!ret && (ret = ff_quality_ring_submit(&differences->ring, &job)) == AVERROR(EAGAIN))
        ret = collect(differences);
    ff_quality_job_free(&job);
    return ret;
}

int ff_quality_history_add(QualityHistory *history, const AVFrame *reference)
{
    const int64_t number = history->nb_frames++;
    int ret;

    if (history->lag < 1)
        return 0;
    for (int i = 0; i < history->lag; i++)
        if (history->differences[i].ring.backend &&
            (ret = measure(&history->differences[i], history->earlier[i], reference, number)) < 0)
            return ret;

    av_frame_free(&history->earlier[history->lag - 1]);
    memmove(history->earlier + 1, history->earlier, (history->lag - 1) * sizeof(AVFrame *));
    history->earlier[0] = av_frame_clone(reference);
    return history->earlier[0] ? 0 : AVERROR(ENOMEM);
}

static void score_feature(const QualityHistory *history, const QualityFeature *feature,
                          int64_t frame, int64_t nb_frames, QualityScore *scores)
{
    const double *of = history->differences[ff_quality_motion_lag(feature) - 1].of;
    double window[MOTION_BEFORE + 1 + MOTION_AFTER];

    for (int k = -MOTION_BEFORE; k <= MOTION_AFTER; k++)
        window[MOTION_BEFORE + k] = of[(frame + k + QUALITY_HISTORY_SIZE) % QUALITY_HISTORY_SIZE];
    ff_quality_motion_score(feature, window + MOTION_BEFORE, frame, nb_frames, scores);
}

int ff_quality_history_score(QualityHistory *history, int64_t frame, int64_t nb_frames,
                             QualityScore *scores)
{
    const int64_t needed = scores ? nb_frames : frame;
    int ret;

    for (int i = 0; i < history->lag; i++) {
        const QualityRing *ring = &history->differences[i].ring;

        while (ring->count && ring->jobs[ring->oldest].number < needed)
            if ((ret = collect(&history->differences[i])) < 0)
                return ret;
    }
    for (int i = 0; scores && i < history->features->nb_features; i++)
        if (history->features->features[i]->type == &ff_quality_motion)
            score_feature(history, history->features->features[i], frame, nb_frames, scores);
    return 0;
}

av_cold void ff_quality_history_uninit(QualityHistory *history)
{
    for (int i = 0; i < MOTION_MAX_LAG; i++) {
        ff_quality_ring_uninit(&history->differences[i].ring);
        av_frame_free(&history->earlier[i]);
    }
    ff_quality_features_uninit(&history->difference);
}
