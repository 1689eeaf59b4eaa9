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

#include <limits.h>

#include "libavutil/common.h"

#include "schedule.h"

static av_cold int earliest_stage(const QualityPlan *plan, const int *stages, int index)
{
    int stage = 0;

    for (int i = 0; i < index; i++)
        if (ff_quality_pass_needs(&plan->passes[index], &plan->passes[i]))
            stage = FFMAX(stage, stages[i] + 1);
    return stage;
}

/** INT_MAX if no pass needs this one. */
static av_cold int latest_stage(const QualityPlan *plan, const int *stages, int index)
{
    int stage = INT_MAX;

    for (int i = index + 1; i < plan->nb_passes; i++)
        if (ff_quality_pass_needs(&plan->passes[i], &plan->passes[index]))
            stage = FFMIN(stage, stages[i] - 1);
    return stage;
}

/*
 * The last scales of a metric are too small to fill a GPU, so other work moves in beside them.
 * Passes that stand alone take a stage each, from the last back, and chains all end in the last
 * stage. Only resampling stays at the start.
 */
av_cold int ff_quality_vk_schedule(const QualityPlan *plan, int *stages)
{
    int last = 0, nb_alone = 0;

    for (int i = 0; i < plan->nb_passes; i++) {
        stages[i] = earliest_stage(plan, stages, i);
        last      = FFMAX(last, stages[i]);
    }
    for (int i = 0; i < plan->nb_passes; i++)
        if (latest_stage(plan, stages, i) == INT_MAX)
            stages[i] =
                last - (plan->passes[i].sources[0].size ? 0 : nb_alone++ % (last + 1 - stages[i]));
    for (int i = plan->nb_passes - 1; i >= 0; i--)
        if (!plan->passes[i].stored && latest_stage(plan, stages, i) != INT_MAX)
            stages[i] = latest_stage(plan, stages, i);
    return last + 1;
}
