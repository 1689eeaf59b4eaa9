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

#include "config.h"

#include "libavutil/mem.h"
#if CONFIG_SHADER_COMPRESSION
#include "libavutil/zlib_utils.h"
#endif

#include "libavfilter/filters.h"

#include "loader.h"

typedef struct Jobs {
    const QualityLoader *loader;
    const QualityPass *passes;
} Jobs;

static av_cold int load_job(AVFilterContext *ctx, void *arg, int index, int nb_passes)
{
    const Jobs *jobs                = arg;
    const QualityPass *pass         = &jobs->passes[index];
    const QualityKernelCode *stored = &jobs->loader->codes[pass->kernel];
    uint8_t *expanded               = NULL;
    size_t size                     = *stored->size;
    int ret;

    for (int i = 0; i < index; i++)
        if (jobs->passes[i].kernel == pass->kernel)
            return 0;

#if CONFIG_SHADER_COMPRESSION
    if ((ret = ff_zlib_expand(ctx, &expanded, &size, stored->data, (int)size)) < 0)
        return ret;
#endif
    ret = jobs->loader->load(jobs->loader->opaque, pass, expanded ? expanded : stored->data, size);
    av_free(expanded);
    return ret;
}

av_cold int ff_quality_load_kernels(AVFilterContext *ctx, const QualityLoader *loader,
                                    const QualityPass *passes, int nb_passes)
{
    Jobs jobs = { .loader = loader, .passes = passes };
    int results[QUALITY_MAX_PASSES];
    int ret = ff_filter_execute(ctx, load_job, &jobs, results, nb_passes);

    for (int i = 0; i < nb_passes && ret >= 0; i++)
        ret = results[i];
    return ret;
}
