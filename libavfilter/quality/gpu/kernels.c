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

#include "kernels.h"

static av_cold int load_job(AVFilterContext *ctx, void *arg, int kernel, int nb_kernels)
{
    const QualityLoader *loader     = arg;
    const QualityKernelCode *stored = &loader->codes[kernel];
    uint8_t *expanded               = NULL;
    size_t size                     = *stored->size;
    int ret;

    if (!loader->threads[kernel])
        return 0;
#if CONFIG_SHADER_COMPRESSION
    if ((ret = ff_zlib_expand(ctx, &expanded, &size, stored->data, (int)size)) < 0)
        return ret;
#endif
    ret = loader->load(loader->opaque, kernel, loader->threads[kernel],
                       expanded ? expanded : stored->data, size);
    av_free(expanded);
    return ret;
}

av_cold int ff_quality_load_kernels(AVFilterContext *ctx, const QualityLoader *loader)
{
    int *results = av_calloc(loader->nb_codes, sizeof(*results));
    int ret;

    if (!results)
        return AVERROR(ENOMEM);
    ret = ff_filter_execute(ctx, load_job, (void *)loader, results, loader->nb_codes);
    for (int i = 0; i < loader->nb_codes && ret >= 0; i++)
        ret = results[i];
    av_free(results);
    return ret;
}
