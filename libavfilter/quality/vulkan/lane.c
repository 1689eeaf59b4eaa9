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

#include "lane.h"

static av_cold int create_buffer(QualityVkDevice *device, FFVkBuffer *buffer, size_t size)
{
    return ff_vk_create_buf(&device->vk, buffer, size, NULL, NULL,
                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

/** An area of the scratch memory ends where the next begins. */
static av_cold VkDescriptorBufferInfo scratch_area(const QualityVkLane *lane,
                                                   const QualityPlan *plan, size_t start)
{
    size_t end = plan->scratch_words;

    for (int i = 0; i < plan->nb_passes; i++) {
        const size_t target = plan->passes[i].args.target;

        if (target > start)
            end = FFMIN(end, target);
    }
    return (VkDescriptorBufferInfo){
        .buffer = lane->scratch.buf,
        .offset = start * sizeof(uint32_t),
        .range  = (end - start) * sizeof(uint32_t),
    };
}

static av_cold int check_scratch_areas(const QualityVkDevice *device, const QualityVkLane *lane,
                                       const QualityPlan *plan)
{
    for (int i = 0; i < plan->nb_passes; i++) {
        const size_t size = scratch_area(lane, plan, plan->passes[i].args.target).range;

        if (size > device->vk.props.properties.limits.maxStorageBufferRange) {
            av_log(device->filter, AV_LOG_ERROR,
                   "%s lacks a maxStorageBufferRange of %zu, which pictures of this size need.\n",
                   device->name, size);
            return AVERROR(ENOSYS);
        }
    }
    return 0;
}

av_cold int ff_quality_vk_lane_init(QualityVkDevice *device, QualityVkLane *lane,
                                    const QualitySetup *setup, const QualityPlan *plan)
{
    int ret;

    if ((ret = check_scratch_areas(device, lane, plan)) < 0 ||
        (ret = create_buffer(device, &lane->tables, plan->table_words * sizeof(uint32_t))) < 0 ||
        (ret = create_buffer(device, &lane->scratch, plan->scratch_words * sizeof(uint32_t))) < 0 ||
        (ret = create_buffer(device, &lane->result, sizeof(QualityVkResult))) < 0)
        return ret;

    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        for (int plane = 0; plane < setup->nb_planes; plane++)
            if (ret >= 0 && setup->resamplers[input][plane])
                ret = ff_quality_vk_image_init(device, &lane->resampled[input][plane],
                                               setup->width[plane], setup->height[plane],
                                               setup->depth);
    return ret;
}

av_cold void ff_quality_vk_lane_bind(const QualityVkDevice *device, const QualityVkLane *lane,
                                     const QualityPlan *plan, const QualityPass *pass,
                                     VkDescriptorSet set)
{
    const VkDescriptorBufferInfo source = scratch_area(lane, plan, pass->args.source);
    const VkDescriptorBufferInfo target = scratch_area(lane, plan, pass->args.target);
    const VkDescriptorBufferInfo sums   = { .buffer = lane->result.buf, .range = VK_WHOLE_SIZE };

    ff_quality_vk_bind(device, set, QUALITY_VK_BINDING_SOURCE, NULL, &source);
    ff_quality_vk_bind(device, set, QUALITY_VK_BINDING_TARGET, NULL, &target);
    ff_quality_vk_bind(device, set, QUALITY_VK_BINDING_SUMS, NULL, &sums);
    if (pass->resamples >= 0) {
        const VkDescriptorImageInfo resampled = {
            .imageView   = lane->resampled[pass->resamples][pass->plane].view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        };

        ff_quality_vk_bind(device, set, QUALITY_VK_BINDING_RESAMPLED, &resampled, NULL);
    }
}

av_cold void ff_quality_vk_lane_uninit(QualityVkDevice *device, QualityVkLane *lane)
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        for (int plane = 0; plane < QUALITY_MAX_PLANES; plane++)
            ff_quality_vk_image_uninit(device, &lane->resampled[input][plane]);
    ff_vk_free_buf(&device->vk, &lane->tables);
    ff_vk_free_buf(&device->vk, &lane->scratch);
    ff_vk_free_buf(&device->vk, &lane->result);
}
