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

#include "libavutil/refstruct.h"

#include "images.h"
#include "views.h"

/** For each input; more than a decoder and the filter have in use at once. */
#define MAX_FRAMES 128

typedef struct Entry {
    const AVVkFrame *frame;
    VkImage image;
    /** The least value of its semaphore from now on. A new image in the old one's place has less. */
    uint64_t uses;
    VkImageView planes[QUALITY_MAX_PLANES];
} Entry;

struct QualityVkViewCache {
    unsigned mark;
    AVBufferRef *pools[QUALITY_NB_INPUTS]; ///< the frames contexts, which keep the images alive
    int nb_entries[QUALITY_NB_INPUTS];
    Entry entries[QUALITY_NB_INPUTS][MAX_FRAMES];
};

static void free_cache(AVRefStructOpaque device, void *object)
{
    QualityVkViewCache *cache = object;

    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        for (int i = 0; i < cache->nb_entries[input]; i++)
            for (int plane = 0; plane < QUALITY_MAX_PLANES; plane++)
                ff_quality_vk_view_free(device.nc, &cache->entries[input][i].planes[plane]);
        av_buffer_unref(&cache->pools[input]);
    }
}

static int renew_cache(QualityVkDevice *device, QualityVkViewCache **cache,
                       const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    av_refstruct_unref(cache);
    if (!(*cache = av_refstruct_alloc_ext(sizeof(**cache), 0, device, free_cache)))
        return AVERROR(ENOMEM);

    (*cache)->mark = device->last_mark = device->last_mark % QUALITY_VK_NB_MARKS + 1;
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        if (!((*cache)->pools[input] = av_buffer_ref(pictures[input].frame->hw_frames_ctx)))
            return AVERROR(ENOMEM);
    return 0;
}

static uint64_t count_uses(const AVFrame *frame)
{
    AVHWFramesContext *frames         = (AVHWFramesContext *)frame->hw_frames_ctx->data;
    const AVVulkanFramesContext *pool = frames->hwctx;
    AVVkFrame *images                 = (AVVkFrame *)frame->data[0];
    uint64_t uses;

    pool->lock_frame(frames, images);
    uses = images->sem_value[0];
    pool->unlock_frame(frames, images);
    return uses;
}

/** The frame's entry, which has no views yet if it is new. NULL if the cache cannot hold it. */
static Entry *find_entry(QualityVkViewCache *cache, int input, const AVFrame *frame)
{
    const AVVkFrame *images = (const AVVkFrame *)frame->data[0];
    const uint64_t uses     = count_uses(frame);
    Entry *entry = cache->entries[input], *end = entry + cache->nb_entries[input];

    if (cache->pools[input]->data != frame->hw_frames_ctx->data)
        return NULL;
    while (entry < end && (entry->frame != images || entry->image != images->img[0]))
        entry++;
    if (entry == cache->entries[input] + MAX_FRAMES || uses < entry->uses)
        return NULL;

    cache->nb_entries[input] += entry == end;
    entry->frame              = images;
    entry->image              = images->img[0];
    entry->uses               = uses + 1;
    return entry;
}

static int find_entries(QualityVkViewCache *cache, const QualityPicture pictures[QUALITY_NB_INPUTS],
                        Entry *entries[QUALITY_NB_INPUTS])
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        if (!(entries[input] = find_entry(cache, input, pictures[input].frame)))
            return AVERROR_BUG;
    return 0;
}

int ff_quality_vk_views_get(QualityVkDevice *device, QualityVkViewCache **cache,
                            const QualitySetup *setup,
                            const QualityPicture pictures[QUALITY_NB_INPUTS], QualityVkViews *views)
{
    Entry *entries[QUALITY_NB_INPUTS];
    int ret;

    if (!*cache || find_entries(*cache, pictures, entries) < 0)
        if ((ret = renew_cache(device, cache, pictures)) < 0 ||
            (ret = find_entries(*cache, pictures, entries)) < 0)
            return ret;

    av_refstruct_replace(&views->cache, *cache);
    views->mark = (*cache)->mark;
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        VkImageView *planes = entries[input]->planes;

        for (int plane = 0; plane < setup->nb_planes; plane++)
            if (!planes[plane] &&
                (ret = ff_quality_vk_view_plane(device, &planes[plane], pictures[input].frame,
                                                &setup->inputs[input], plane, views->mark)) < 0)
                return ret;
        memcpy(views->planes[input], planes, sizeof(views->planes[input]));
    }
    return 0;
}
