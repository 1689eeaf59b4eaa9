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

#include "quality.h"
#include "siblings.h"

/** The next quality filter of the graph, ctx included, from *position on. */
static AVFilterContext *next_sibling(const AVFilterContext *ctx, unsigned *position)
{
    while (*position < ctx->graph->nb_filters) {
        AVFilterContext *other = ctx->graph->filters[(*position)++];

        if (fffilter(other->filter)->activate == ff_quality_activate)
            return other;
    }
    return NULL;
}

av_cold int ff_quality_siblings_check_logs(AVFilterContext *ctx)
{
    const char *path = ((const QualityContext *)ctx->priv)->options.log_path;
    const AVFilterContext *other;

    for (unsigned i = 0; path && (other = next_sibling(ctx, &i));) {
        const char *other_path = ((const QualityContext *)other->priv)->options.log_path;

        if (other != ctx && other_path && !strcmp(path, other_path)) {
            av_log(ctx, AV_LOG_ERROR,
                   "Two filters write the log '%s'. Give each its own log_path.\n", path);
            return AVERROR(EINVAL);
        }
    }
    return 0;
}

int ff_quality_siblings_must_fail(AVFilterContext *ctx)
{
    const AVFilterContext *other;
    int failed = 0;

    for (unsigned i = 0; (other = next_sibling(ctx, &i));) {
        const QualityContext *s = other->priv;

        if (!s->finished)
            return 0;
        failed |= s->verdict < 0;
    }
    return failed;
}

int ff_quality_siblings_take_verdict(AVFilterContext *ctx)
{
    const AVFilterContext *other;
    int verdict = 0;

    for (unsigned i = 0; (other = next_sibling(ctx, &i));) {
        QualityContext *s = other->priv;

        verdict    = FFMIN(verdict, s->verdict);
        s->verdict = 0;
    }
    return verdict;
}

/** Whether a link is at most so many filters downstream. Graphs can have cycles. */
static int feeds(const AVFilterContext *ctx, const AVFilterLink *link, unsigned steps)
{
    for (unsigned i = 0; steps && i < ctx->nb_outputs; i++) {
        if (ctx->outputs[i] == link || feeds(ctx->outputs[i]->dst, link, steps - 1))
            return 1;
    }
    return 0;
}

AVFilterLink *ff_quality_siblings_lagging_input(AVFilterContext *ctx)
{
    const AVFilterContext *other;

    for (unsigned i = 0; (other = next_sibling(ctx, &i));) {
        AVFilterLink *distorted = other->inputs[QUALITY_DISTORTED];

        if (ff_inlink_queued_frames(other->inputs[QUALITY_REFERENCE]) &&
            !ff_inlink_queued_frames(distorted) && !ff_outlink_get_status(distorted) &&
            !feeds(ctx, distorted, ctx->graph->nb_filters))
            return distorted;
    }
    return NULL;
}
