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

#include <assert.h>

#include "libavutil/mem.h"
#include "libavutil/refstruct.h"

#include "commands.h"
#include "runner.h"
#include "schedule.h"

#define BAND_WARPS 1024

/** A view that was stale once has long been valid by the second attempt. */
#define MAX_ATTEMPTS 3

static_assert(QUALITY_VK_SLOTS <= QUALITY_MAX_SLOTS, "the ring is too small");

static av_cold int create_descriptors(const QualityVkRunner *runner, QualityVkSlot *slot)
{
    const FFVulkanFunctions *vk         = &runner->device->vk.vkfn;
    const AVVulkanDeviceContext *hwctx  = runner->device->vk.hwctx;
    const int nb_sets                   = runner->plan->nb_passes;
    const VkDescriptorImageInfo sampler = { .sampler = runner->pipelines->sampler };
    VkDescriptorPoolSize sizes[QUALITY_VK_NB_BINDINGS];

    const VkDescriptorPoolCreateInfo pool_info = {
        .sType         = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets       = nb_sets,
        .poolSizeCount = QUALITY_VK_NB_BINDINGS,
        .pPoolSizes    = sizes,
    };
    VkDescriptorSetAllocateInfo set_info = {
        .sType              = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorSetCount = 1,
        .pSetLayouts        = &runner->pipelines->set_layout,
    };
    VkResult result;

    if (!(slot->sets = av_calloc(nb_sets, sizeof(VkDescriptorSet))))
        return AVERROR(ENOMEM);
    for (int i = 0; i < QUALITY_VK_NB_BINDINGS; i++) {
        sizes[i].type            = ff_quality_vk_bindings[i].descriptorType;
        sizes[i].descriptorCount = ff_quality_vk_bindings[i].descriptorCount * nb_sets;
    }
    result = vk->CreateDescriptorPool(hwctx->act_dev, &pool_info, hwctx->alloc, &slot->descriptors);
    set_info.descriptorPool = slot->descriptors;

    for (int i = 0; i < nb_sets && result == VK_SUCCESS; i++) {
        result = vk->AllocateDescriptorSets(hwctx->act_dev, &set_info, &slot->sets[i]);
        if (result != VK_SUCCESS)
            break;
        ff_quality_vk_bind(runner->device, slot->sets[i], QUALITY_VK_BINDING_SAMPLER, &sampler,
                           NULL);
        ff_quality_vk_memory_bind(runner->device, slot->memory, runner->plan,
                                  &runner->plan->passes[i], slot->sets[i]);
    }
    return ff_quality_vk_check(runner->device, result, "create descriptors");
}

/** The host reads memory that it does not cache very slowly, but only that kind must exist. */
static av_cold VkMemoryPropertyFlags readable_memory(const FFVulkanContext *s)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags cached = needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

    for (unsigned i = 0; i < s->mprops.memoryTypeCount; i++)
        if ((s->mprops.memoryTypes[i].propertyFlags & cached) == cached)
            return cached;
    return needed;
}

static av_cold int create_output(QualityVkRunner *runner, int nb_slots)
{
    FFVulkanContext *s = &runner->device->vk;
    FFVkBuffer *output = &runner->output;
    int ret;

    runner->output_size = QUALITY_VK_HEADER_SIZE + runner->plan->sizes[QUALITY_RESULTS];
    ret                 = ff_vk_create_buf(s, output, nb_slots * runner->output_size, NULL, NULL,
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT, readable_memory(s));
    return ret < 0 ? ret : ff_vk_map_buffers(s, &output, NULL, 1, 0);
}

static int64_t *output_of(const QualityVkRunner *runner, const QualityVkSlot *slot)
{
    return (int64_t *)(runner->output.mapped_mem + slot->output_offset);
}

/** Where there is a queue to spare, urgent work has the first to itself, behind no pair. */
static av_cold int init_slots(QualityVkRunner *runner, int nb_slots)
{
    QualityVkDevice *device          = runner->device;
    AVVulkanDeviceQueueFamily queues = *device->queues;
    const int spare                  = queues.num > QUALITY_VK_MAX_QUEUES;
    const int urgent                 = runner->plan->setup.request.urgent;
    const int first                  = spare && !urgent;
    const int used = spare && urgent ? 1 : FFMIN3(queues.num, QUALITY_VK_MAX_QUEUES, nb_slots);
    int ret;

    av_log(device->filter, AV_LOG_VERBOSE, "Pairs in flight: %d; compute queues: %d\n", nb_slots,
           used);
    /* A pool deals its contexts to the queues in turn, from queue 0. */
    queues.num = first + used;
    ret        = ff_vk_exec_pool_init(&device->vk, &queues, &runner->exec_pool,
                                      (nb_slots + used - 1) / used * queues.num, 0, 0, 0, NULL);
    if (ret >= 0)
        ret = create_output(runner, nb_slots);
    for (int i = 0; i < used && ret >= 0; i++)
        ret = ff_quality_vk_memory_init(device, &runner->memories[i], runner->plan);

    for (int i = 0; i < nb_slots && ret >= 0; i++) {
        QualityVkSlot *slot = &runner->slots[i];

        slot->exec          = &runner->exec_pool.contexts[i / used * queues.num + first + i % used];
        slot->memory        = &runner->memories[i % used];
        slot->output_offset = i * runner->output_size;
        ret                 = create_descriptors(runner, slot);
    }
    return ret;
}

static av_cold void uninit_slot(QualityVkDevice *device, QualityVkSlot *slot)
{
    FFVulkanContext *s = &device->vk;

    s->vkfn.DestroyDescriptorPool(s->hwctx->act_dev, slot->descriptors, s->hwctx->alloc);
    av_freep(&slot->sets);
    av_refstruct_unref(&slot->views.cache);
}

av_cold int ff_quality_vk_runner_init(QualityVkRunner *runner, QualityVkDevice *device,
                                      QualityVkPipelines *pipelines, const QualityPlan *plan,
                                      int nb_slots)
{
    int ret;

    runner->device    = device;
    runner->pipelines = pipelines;
    runner->plan      = plan;
    /*
     * Narrow strips, because more of them fit the shared memory that drivers grant. Bands cost
     * more here than with CUDA, and gain nothing on the short filters of smaller scales.
     */
    runner->strips =
        (QualityStrips){ QUALITY_GROUP, QUALITY_STEP, device->matrices ? BAND_WARPS : 0 };

    if ((ret = ff_quality_vk_pipelines_add(device, pipelines, plan, runner->strips)) < 0)
        return ret;
    if (!(runner->stages = av_calloc(plan->nb_passes, sizeof(*runner->stages))))
        return AVERROR(ENOMEM);
    runner->nb_stages = ff_quality_vk_schedule(plan, runner->stages);
    return init_slots(runner, nb_slots);
}

static int attempt(QualityVkRunner *runner, QualityVkSlot *slot)
{
    FFVulkanContext *s = &runner->device->vk;
    int ret;

    if ((ret = ff_vk_exec_start(s, slot->exec)) < 0 ||
        (ret = ff_quality_vk_record_pair(runner, slot, slot->pictures)) < 0)
        return ret;

    slot->nb_attempts++;
    output_of(runner, slot)[QUALITY_VK_PENDING] = 1;
    return ff_vk_exec_submit(s, slot->exec);
}

int ff_quality_vk_runner_submit(QualityVkRunner *runner, int slot_index,
                                const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    QualityVkDevice *device = runner->device;
    QualityVkSlot *slot     = &runner->slots[slot_index];
    int ret                 = 0;

    slot->nb_attempts = 0;
    for (int input = 0; input < QUALITY_NB_INPUTS && ret >= 0; input++) {
        slot->pictures[input] = pictures[input];
        ret                   = ff_quality_vk_check_frame(device, pictures[input].frame);
    }
    if (ret >= 0)
        ret = ff_quality_vk_views_get(device, &runner->view_cache, &runner->plan->setup, pictures,
                                      &slot->views);
    return ret < 0 ? ret : attempt(runner, slot);
}

/**
 * On a GPU that other processes keep busy, NVIDIA's driver 580 now and then starts a submission
 * before a new view has reached the device, and the first passes read black.
 */
static int repeat_for_stale_view(QualityVkRunner *runner, QualityVkSlot *slot)
{
    const QualityVkDevice *device = runner->device;

    if (slot->nb_attempts == MAX_ATTEMPTS) {
        av_log(device->filter, AV_LOG_ERROR,
               "%s keeps reading frames through stale image views. Update the driver, or use the "
               "quality filter.\n",
               device->name);
        return AVERROR_EXTERNAL;
    }
    av_log(device->filter, AV_LOG_VERBOSE,
           "The driver used a stale image view; scoring the pair again\n");
    return attempt(runner, slot);
}

int ff_quality_vk_runner_collect(QualityVkRunner *runner, int slot_index, int wait,
                                 const int64_t **results)
{
    QualityVkSlot *slot   = &runner->slots[slot_index];
    const int64_t *output = output_of(runner, slot);
    int ret;

    while ((ret = ff_quality_vk_finish(runner->device, slot->exec, wait)) >= 0 &&
           output[QUALITY_VK_STALE_VIEW])
        if ((ret = repeat_for_stale_view(runner, slot)) < 0)
            break;
    if (ret < 0)
        return ret;

    /* A lost device may signal its fences without having done the work. */
    if (output[QUALITY_VK_PENDING])
        return ff_quality_vk_check(runner->device, VK_ERROR_DEVICE_LOST, "finish scoring");
    *results = &output[QUALITY_VK_HEADER_SIZE / sizeof(*output)];
    return 0;
}

av_cold void ff_quality_vk_runner_uninit(QualityVkRunner *runner)
{
    if (!runner->device)
        return;

    /* This waits for the work in flight. */
    ff_vk_exec_pool_free(&runner->device->vk, &runner->exec_pool);
    for (int i = 0; i < QUALITY_VK_SLOTS; i++)
        uninit_slot(runner->device, &runner->slots[i]);
    for (int i = 0; i < QUALITY_VK_MAX_QUEUES; i++)
        ff_quality_vk_memory_uninit(runner->device, &runner->memories[i]);
    ff_vk_free_buf(&runner->device->vk, &runner->output);
    av_refstruct_unref(&runner->view_cache);
    av_free(runner->stages);
}
