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

#include "commands.h"

/** The limit of vkCmdUpdateBuffer(). */
#define MAX_UPDATE_SIZE 65536

#define SHADER_ACCESS (VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT)

/* Together these also order a pair's use of a lane after that of the pair before it. */

static const VkMemoryBarrier2 upload_to_shader = {
    .sType         = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
    .srcStageMask  = VK_PIPELINE_STAGE_2_TRANSFER_BIT,
    .srcAccessMask = VK_ACCESS_2_TRANSFER_WRITE_BIT,
    .dstStageMask  = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    .dstAccessMask = SHADER_ACCESS,
};

static const VkMemoryBarrier2 shader_to_shader = {
    .sType         = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
    .srcStageMask  = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    .srcAccessMask = VK_ACCESS_2_SHADER_WRITE_BIT,
    .dstStageMask  = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    .dstAccessMask = SHADER_ACCESS,
};

static const VkMemoryBarrier2 shader_to_copy = {
    .sType         = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
    .srcStageMask  = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    .srcAccessMask = VK_ACCESS_2_SHADER_WRITE_BIT,
    .dstStageMask  = VK_PIPELINE_STAGE_2_TRANSFER_BIT,
    .dstAccessMask = VK_ACCESS_2_TRANSFER_READ_BIT,
};

static const VkMemoryBarrier2 copy_to_host_and_upload = {
    .sType         = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
    .srcStageMask  = VK_PIPELINE_STAGE_2_TRANSFER_BIT,
    .srcAccessMask = VK_ACCESS_2_TRANSFER_WRITE_BIT,
    .dstStageMask  = VK_PIPELINE_STAGE_2_HOST_BIT | VK_PIPELINE_STAGE_2_TRANSFER_BIT,
    .dstAccessMask = VK_ACCESS_2_HOST_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT,
};

static void record_barriers(const FFVulkanFunctions *vk, VkCommandBuffer commands,
                            const VkMemoryBarrier2 *memory, const VkImageMemoryBarrier2 *images,
                            int nb_images)
{
    const VkDependencyInfo info = {
        .sType                   = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
        .memoryBarrierCount      = 1,
        .pMemoryBarriers         = memory,
        .imageMemoryBarrierCount = nb_images,
        .pImageMemoryBarriers    = images,
    };

    vk->CmdPipelineBarrier2(commands, &info);
}

static av_cold void record_tables(const QualityVkRunner *runner, QualityVkSlot *slot)
{
    const FFVulkanFunctions *vk = &runner->device->vk.vkfn;
    const uint8_t *data         = (const uint8_t *)runner->plan.tables;
    const size_t size           = slot->lane->tables.size;

    for (size_t done = 0; done < size; done += MAX_UPDATE_SIZE)
        vk->CmdUpdateBuffer(slot->exec->buf, slot->lane->tables.buf, done,
                            FFMIN(size - done, MAX_UPDATE_SIZE), data + done);
    slot->lane->has_tables = 1;
}

/** Clears the sums, waits for the frames, and brings all images to the layout of the passes. */
static int record_start(const QualityVkRunner *runner, QualityVkSlot *slot,
                        const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    static const QualityVkResult cleared = { .complete = 1 };

    FFVulkanContext *s    = &runner->device->vk;
    const uint32_t family = s->nb_qfs > 1 ? VK_QUEUE_FAMILY_IGNORED : s->qfs[0];
    VkImageMemoryBarrier2 barriers[QUALITY_NB_INPUTS * (AV_NUM_DATA_POINTERS + QUALITY_MAX_PLANES)];
    int nb_barriers = 0;
    /* Adding a frame locks it. A decoder may be locking the same two, so all go by address. */
    const int first = (uintptr_t)pictures[1].frame->data[0] < (uintptr_t)pictures[0].frame->data[0];

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const int input = i ^ first;
        AVFrame *frame  = (AVFrame *)pictures[input].frame;
        const int ret =
            ff_vk_exec_add_dep_frame(s, slot->exec, frame, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);

        if (ret < 0)
            return ret;
        /* It is 1 for the second of two inputs that share their images. */
        if (!ret)
            ff_vk_frame_barrier(s, slot->exec, frame, barriers, &nb_barriers,
                                VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, VK_ACCESS_2_SHADER_READ_BIT,
                                VK_IMAGE_LAYOUT_GENERAL, family);

        for (int plane = 0; plane < runner->setup->nb_planes; plane++)
            if (runner->setup->resamplers[input][plane])
                barriers[nb_barriers++] =
                    ff_quality_vk_image_discard(&slot->lane->resampled[input][plane]);
    }

    if (!slot->lane->has_tables)
        record_tables(runner, slot);
    s->vkfn.CmdUpdateBuffer(slot->exec->buf, slot->lane->result.buf, 0, sizeof(cleared), &cleared);
    record_barriers(&s->vkfn, slot->exec->buf, &upload_to_shader, barriers, nb_barriers);
    return 0;
}

/** Finds the image behind load_sample(i, ...) in a pass that has a plane. */
static VkImageView find_source(const QualitySetup *setup, const QualityVkSlot *slot,
                               const QualityPicture pictures[QUALITY_NB_INPUTS],
                               const QualityPass *pass, int i, QualityVkSource *source)
{
    const int input             = pass->resamples < 0 ? i : pass->resamples;
    const QualityLayout *layout = &setup->inputs[input];

    if (pass->resamples < 0 && setup->resamplers[input][pass->plane]) {
        *source = (QualityVkSource){ .max_value = UINT32_MAX };
        return slot->lane->resampled[input][pass->plane].view;
    }
    *source = (QualityVkSource){
        .left      = pictures[input].left[pass->plane],
        .top       = pictures[input].top[pass->plane],
        .shift     = layout->planes[pass->plane].shift,
        .max_value = (1U << layout->depth) - 1,
        .mark      = slot->mark,
    };
    return slot->frame_views[input][pass->plane];
}

static void record_pass(const QualityVkRunner *runner, const QualityVkSlot *slot,
                        const QualityPicture pictures[QUALITY_NB_INPUTS], int index)
{
    const FFVulkanContext *s         = &runner->device->vk;
    const QualityPass *pass          = &runner->plan.passes[index];
    VkPipelineLayout layout          = runner->pipelines->layout;
    VkCommandBuffer commands         = slot->exec->buf;
    QualityVkPushConstants constants = { .kernel_args = pass->args,
                                         .tables      = slot->lane->tables.address };

    if (pass->plane != QUALITY_NO_PLANE) {
        VkDescriptorImageInfo images[QUALITY_NB_INPUTS];

        for (int i = 0; i < QUALITY_NB_INPUTS; i++)
            images[i] = (VkDescriptorImageInfo){
                .imageView =
                    find_source(runner->setup, slot, pictures, pass, i, &constants.sources[i]),
                .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
            };
        ff_quality_vk_bind(runner->device, slot->sets[index], QUALITY_VK_BINDING_PLANES, images,
                           NULL);
    }

    s->vkfn.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                            runner->pipelines->of[pass->kernel]);
    s->vkfn.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                                  &slot->sets[index], 0, NULL);
    s->vkfn.CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(constants),
                             &constants);
    s->vkfn.CmdDispatch(commands, pass->groups_x, pass->groups_y, 1);
}

int ff_quality_vk_record_pair(const QualityVkRunner *runner, QualityVkSlot *slot,
                              const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const FFVulkanFunctions *vk = &runner->device->vk.vkfn;
    const QualityPlan *plan     = &runner->plan;
    const VkBufferCopy result   = {
        .dstOffset = (slot - runner->slots) * sizeof(QualityVkResult),
        .size      = sizeof(QualityVkResult),
    };
    VkCommandBuffer commands = slot->exec->buf;
    const int ret            = record_start(runner, slot, pictures);

    if (ret < 0)
        return ret;

    /* The passes of a stage have no barrier between them, so they share the device. */
    for (int stage = 0, done = 0; done < plan->nb_passes; stage++) {
        if (done)
            record_barriers(vk, commands, &shader_to_shader, NULL, 0);
        for (int i = 0; i < plan->nb_passes; i++) {
            if (plan->passes[i].stage == stage) {
                record_pass(runner, slot, pictures, i);
                done++;
            }
        }
    }

    record_barriers(vk, commands, &shader_to_copy, NULL, 0);
    vk->CmdCopyBuffer(commands, slot->lane->result.buf, runner->results.buf, 1, &result);
    record_barriers(vk, commands, &copy_to_host_and_upload, NULL, 0);
    return 0;
}
