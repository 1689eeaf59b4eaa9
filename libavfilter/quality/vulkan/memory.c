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

#include "libavutil/mem.h"

#include "memory.h"

static av_cold int create_buffer(QualityVkDevice *device, FFVkBuffer *buffer, size_t size)
{
    return ff_vk_create_buf(&device->vk, buffer, size, NULL, NULL,
                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

static av_cold size_t sums_size(const QualityPlan *plan)
{
    return QUALITY_VK_HEADER_SIZE + plan->sizes[QUALITY_RESULTS] + plan->sizes[QUALITY_ZEROED];
}

static av_cold int check_ranges(const QualityVkDevice *device, const QualityPlan *plan)
{
    size_t size = sums_size(plan);

    for (int i = 0; i < plan->nb_passes; i++)
        for (int n = 0; n < QUALITY_PASS_BUFFERS; n++)
            size = FFMAX(size, plan->passes[i].targets[n].size);
    if (size <= device->vk.props.properties.limits.maxStorageBufferRange)
        return 0;
    av_log(device->filter, AV_LOG_ERROR,
           "%s lacks a maxStorageBufferRange of %zu, which pictures of this size need.\n",
           device->name, size);
    return AVERROR(ENOSYS);
}

av_cold int ff_quality_vk_memory_init(QualityVkDevice *device, QualityVkMemory *memory,
                                      const QualityPlan *plan)
{
    int ret;

    if ((ret = check_ranges(device, plan)) < 0 ||
        (ret = create_buffer(device, &memory->tables, plan->sizes[QUALITY_TABLES])) < 0 ||
        (ret = create_buffer(device, &memory->scratch, plan->sizes[QUALITY_SCRATCH])) < 0 ||
        (ret = create_buffer(device, &memory->sums, sums_size(plan))) < 0)
        return ret;

    if (!(memory->copies = av_calloc(plan->nb_copies, sizeof(*memory->copies))))
        return AVERROR(ENOMEM);
    memory->nb_copies = plan->nb_copies;
    for (int i = 0; i < plan->nb_copies && ret >= 0; i++)
        ret = ff_quality_vk_image_init(device, &memory->copies[i], plan->copies[i]->width,
                                       plan->copies[i]->height, plan->copies[i]->depth);
    return ret;
}

size_t ff_quality_vk_offset(const QualityPlan *plan, QualityBuffer buffer)
{
    const size_t starts[QUALITY_NB_MEMORIES] = {
        [QUALITY_RESULTS] = QUALITY_VK_HEADER_SIZE,
        [QUALITY_ZEROED]  = QUALITY_VK_HEADER_SIZE + plan->sizes[QUALITY_RESULTS],
    };

    return starts[buffer.memory] + buffer.offset;
}

static av_cold void bind_buffers(const QualityVkDevice *device, const QualityVkMemory *memory,
                                 const QualityPlan *plan, const QualityBuffer *buffers,
                                 VkDescriptorSet set, int binding)
{
    VkDescriptorBufferInfo ranges[QUALITY_PASS_BUFFERS];

    for (int i = 0; i < QUALITY_PASS_BUFFERS; i++) {
        /* Every element of an array needs a descriptor, even if the shader uses only one. */
        const QualityBuffer buffer = buffers[buffers[i].size ? i : 0];

        ranges[i] = (VkDescriptorBufferInfo){
            .buffer = buffer.memory == QUALITY_SCRATCH ? memory->scratch.buf : memory->sums.buf,
            .offset = ff_quality_vk_offset(plan, buffer),
            .range  = FFMAX(buffer.size, sizeof(uint32_t)),
        };
    }
    ff_quality_vk_bind(device, set, binding, NULL, ranges);
}

av_cold void ff_quality_vk_memory_bind(const QualityVkDevice *device, const QualityVkMemory *memory,
                                       const QualityPlan *plan, const QualityPass *pass,
                                       VkDescriptorSet set)
{
    const VkDescriptorBufferInfo sums = { .buffer = memory->sums.buf, .range = VK_WHOLE_SIZE };

    bind_buffers(device, memory, plan, pass->sources, set, QUALITY_VK_BINDING_SOURCE);
    bind_buffers(device, memory, plan, pass->targets, set, QUALITY_VK_BINDING_TARGET);
    ff_quality_vk_bind(device, set, QUALITY_VK_BINDING_SUMS, NULL, &sums);
    if (pass->stored) {
        const VkDescriptorImageInfo stored = {
            .imageView   = memory->copies[pass->stored->copy].view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        };

        ff_quality_vk_bind(device, set, QUALITY_VK_BINDING_RESAMPLED, &stored, NULL);
    }
}

av_cold void ff_quality_vk_memory_uninit(QualityVkDevice *device, QualityVkMemory *memory)
{
    for (int i = 0; i < memory->nb_copies; i++)
        ff_quality_vk_image_uninit(device, &memory->copies[i]);
    av_free(memory->copies);
    ff_vk_free_buf(&device->vk, &memory->tables);
    ff_vk_free_buf(&device->vk, &memory->scratch);
    ff_vk_free_buf(&device->vk, &memory->sums);
}
