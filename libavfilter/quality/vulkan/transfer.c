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

#include "device.h"
#include "transfer.h"

struct QualityBus {
    QualityVkDevice device;
    FFVkExecPool exec_pool; ///< a context for each buffer
    FFVkBuffer buffers[QUALITY_STAGING_BUFFERS];
    AVBufferRef *pools[QUALITY_NB_INPUTS];
};

static av_cold int init_bus(QualityBus *bus, AVFilterContext *ctx, AVBufferRef *device)
{
    FFVulkanContext *s = &bus->device.vk;
    const int ret      = ff_quality_vk_device_init(&bus->device, ctx, device);
    AVVulkanDeviceQueueFamily *queues;

    if (ret < 0)
        return ret;
    /* Every compute queue can copy, whether it says so or not. */
    queues = ff_vk_qf_find(s, VK_QUEUE_TRANSFER_BIT, 0);
    return ff_vk_exec_pool_init(s, queues ? queues : bus->device.queues, &bus->exec_pool,
                                QUALITY_STAGING_BUFFERS, 0, 0, 0, NULL);
}

static av_cold int open_pool(QualityBus *bus, enum QualityInput input,
                             const QualityStaging *staging)
{
    const unsigned longest = bus->device.vk.props.properties.limits.maxImageDimension2D;
    const int width = staging->planes[0].width, height = staging->planes[0].height;
    AVVulkanFramesContext *images;
    AVHWFramesContext *frames;

    if (FFMAX(width, height) > longest) {
        av_log(bus->device.filter, AV_LOG_ERROR,
               "%s lacks a maxImageDimension2D of %d, which pictures of this size need.\n",
               bus->device.name, FFMAX(width, height));
        return AVERROR(ENOSYS);
    }
    av_buffer_unref(&bus->pools[input]);
    if (!(bus->pools[input] = av_hwframe_ctx_alloc(bus->device.vk.device_ref)))
        return AVERROR(ENOMEM);

    frames            = (AVHWFramesContext *)bus->pools[input]->data;
    frames->format    = AV_PIX_FMT_VULKAN;
    frames->sw_format = staging->format;
    frames->width     = width;
    frames->height    = height;
    images            = frames->hwctx;
    images->usage     = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    images->flags     = AV_VK_FRAME_FLAG_DISABLE_MULTIPLANE;
    return av_hwframe_ctx_init(bus->pools[input]);
}

static int map_buffer(QualityBus *bus, int index, size_t size, uint8_t **memory)
{
    FFVulkanContext *s = &bus->device.vk;
    FFVkBuffer *buffer = &bus->buffers[index];
    int ret            = ff_quality_vk_finish(&bus->device, &bus->exec_pool.contexts[index], 1);

    if (ret >= 0 && buffer->size < size) {
        ff_vk_free_buf(s, buffer);
        /* Every device has such memory, and lists the host's own before any of the device's. */
        ret = ff_vk_create_buf(s, buffer, size, NULL, NULL, VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
                               VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                   VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
        if (ret >= 0)
            ret = ff_vk_map_buffers(s, &buffer, NULL, 1, 0);
    }
    *memory = buffer->mapped_mem;
    return ret;
}

/** Whole images are copied, since a transfer queue need not be able to copy parts. */
static void record_copy(FFVulkanContext *s, FFVkExecContext *exec, const FFVkBuffer *buffer,
                        const QualityStaging *staging, AVFrame *frame)
{
    const AVVkFrame *images = (const AVVkFrame *)frame->data[0];
    VkImageMemoryBarrier2 barriers[AV_NUM_DATA_POINTERS];
    int nb_barriers = 0;

    ff_vk_frame_barrier(s, exec, frame, barriers, &nb_barriers,
                        VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_2_TRANSFER_BIT,
                        VK_ACCESS_2_TRANSFER_WRITE_BIT, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                        ff_quality_vk_frame_family(s));
    /* The old picture is discarded, and the semaphore has waited for its readers. */
    for (int i = 0; i < nb_barriers; i++) {
        barriers[i].oldLayout     = VK_IMAGE_LAYOUT_UNDEFINED;
        barriers[i].srcAccessMask = VK_ACCESS_2_NONE;
    }
    ff_quality_vk_record_barriers(&s->vkfn, exec->buf, NULL, barriers, nb_barriers);

    for (int i = 0; i < staging->nb_planes; i++) {
        const QualityStagedPlane *plane = &staging->planes[i];
        const VkBufferImageCopy region  = {
            .bufferOffset     = plane->offset,
            .bufferRowLength  = plane->pitch / plane->pixel_size,
            .imageSubresource = { .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1 },
            .imageExtent      = { plane->width, plane->height, 1 },
        };

        s->vkfn.CmdCopyBufferToImage(exec->buf, buffer->buf, images->img[i],
                                     VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    }
}

static int send_buffer(QualityBus *bus, int index, enum QualityInput input,
                       const QualityStaging *staging, AVFrame *frame)
{
    FFVulkanContext *s    = &bus->device.vk;
    FFVkExecContext *exec = &bus->exec_pool.contexts[index];
    int ret;

    if ((ret = av_hwframe_get_buffer(bus->pools[input], frame, 0)) < 0 ||
        (ret = ff_vk_exec_start(s, exec)) < 0 ||
        (ret = ff_vk_exec_add_dep_frame(s, exec, frame, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                        VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT)) < 0)
        return ret;
    record_copy(s, exec, &bus->buffers[index], staging, frame);
    ret = ff_vk_exec_submit(s, exec);
    /* A reference kept here could outlive the pool, which itself awaits an image before freeing it. */
    ff_vk_exec_discard_deps(s, exec);
    return ret;
}

static av_cold void uninit_bus(QualityBus *bus)
{
    /* This waits for the copies in flight. */
    ff_vk_exec_pool_free(&bus->device.vk, &bus->exec_pool);
    for (int i = 0; i < QUALITY_STAGING_BUFFERS; i++)
        ff_vk_free_buf(&bus->device.vk, &bus->buffers[i]);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        av_buffer_unref(&bus->pools[i]);
    ff_quality_vk_device_uninit(&bus->device);
}

const QualityTransfer ff_quality_vk_transfer = {
    .bus_size  = sizeof(QualityBus),
    .init      = init_bus,
    .open_pool = open_pool,
    .map       = map_buffer,
    .send      = send_buffer,
    .uninit    = uninit_bus,
};
