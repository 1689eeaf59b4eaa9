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

#include "commands.h"

/** The limit of vkCmdUpdateBuffer(). */
#define MAX_UPDATE_SIZE 65536

#define SHADER_ACCESS (VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT)

/* Together these also order a pair's use of a queue's memory after that of the pair before it. */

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

static av_cold void record_tables(const QualityVkRunner *runner, QualityVkSlot *slot)
{
    const FFVulkanFunctions *vk = &runner->device->vk.vkfn;
    const uint8_t *data         = (const uint8_t *)runner->plan->tables;
    const size_t size           = slot->memory->tables.size;

    for (size_t done = 0; done < size; done += MAX_UPDATE_SIZE)
        vk->CmdUpdateBuffer(slot->exec->buf, slot->memory->tables.buf, done,
                            FFMIN(size - done, MAX_UPDATE_SIZE), data + done);
    slot->memory->has_tables = 1;
}

/** Clears the sums, waits for the frames, and brings all images to the layout of the passes. */
static int record_start(const QualityVkRunner *runner, QualityVkSlot *slot,
                        const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    FFVulkanContext *s = &runner->device->vk;
    VkImageMemoryBarrier2 barriers[QUALITY_NB_INPUTS * AV_NUM_DATA_POINTERS];
    int nb_barriers = 0;
    /* Adding a frame locks it. A decoder may be locking the same two, so all go by address. */
    const int first = (uintptr_t)pictures[1].frame->data[0] < (uintptr_t)pictures[0].frame->data[0];

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        AVFrame *frame = (AVFrame *)pictures[i ^ first].frame;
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
                                VK_IMAGE_LAYOUT_GENERAL, ff_quality_vk_frame_family(s));
    }

    for (int i = 0; i < slot->memory->nb_copies; i++) {
        const VkImageMemoryBarrier2 discard = ff_quality_vk_image_discard(&slot->memory->copies[i]);

        ff_quality_vk_record_barriers(&s->vkfn, slot->exec->buf, NULL, &discard, 1);
    }
    if (!slot->memory->has_tables)
        record_tables(runner, slot);
    s->vkfn.CmdFillBuffer(slot->exec->buf, slot->memory->sums.buf, 0, VK_WHOLE_SIZE, 0);
    ff_quality_vk_record_barriers(&s->vkfn, slot->exec->buf, &upload_to_shader, barriers,
                                  nb_barriers);
    return 0;
}

static VkImageView find_view(const QualitySetup *setup, const QualityVkSlot *slot,
                             const QualityPicture pictures[QUALITY_NB_INPUTS],
                             const QualityImage *image, QualityVkReading *reading)
{
    if (image->resampler) {
        *reading = (QualityVkReading){ .max_value = UINT32_MAX };
        return slot->memory->copies[image->copy].view;
    }
    *reading = (QualityVkReading){
        .left      = pictures[image->input].left[image->plane],
        .top       = pictures[image->input].top[image->plane],
        .shift     = setup->inputs[image->input].planes[image->plane].shift,
        .max_value = (1U << image->depth) - 1,
        .mark      = slot->views.mark,
    };
    return slot->views.planes[image->input][image->plane];
}

static void record_pass(const QualityVkRunner *runner, const QualityVkSlot *slot,
                        const QualityPicture pictures[QUALITY_NB_INPUTS], int index)
{
    const FFVulkanContext *s   = &runner->device->vk;
    const QualityPlan *plan    = runner->plan;
    const QualityPass *pass    = &plan->passes[index];
    const QualityGroups groups = ff_quality_gpu_groups(pass, runner->strips);
    VkPipelineLayout layout    = runner->pipelines->layout;
    VkCommandBuffer commands   = slot->exec->buf;
    struct {
        QualityVkPass pass;
        uint8_t args[QUALITY_ARGS_SIZE];
    } constants = {
        .pass.table     = slot->memory->tables.address + pass->table.offset,
        .pass.area      = groups.grid,
        .pass.first_sum = (int)(ff_quality_vk_offset(plan, pass->sums) / sizeof(int64_t)),
    };

    if (pass->args)
        memcpy(constants.args, pass->args, pass->args_size);
    if (pass->images[0]) {
        VkDescriptorImageInfo images[QUALITY_NB_INPUTS];

        /* Shaders check both views, so a single image is bound twice. */
        for (int i = 0; i < QUALITY_NB_INPUTS; i++)
            images[i] = (VkDescriptorImageInfo){
                .imageView =
                    find_view(&plan->setup, slot, pictures, pass->images[pass->images[i] ? i : 0],
                              &constants.pass.images[i]),
                .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
            };
        ff_quality_vk_bind(runner->device, slot->sets[index], QUALITY_VK_BINDING_PLANES, images,
                           NULL);
    }

    s->vkfn.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                            runner->pipelines->of[groups.kernel]);
    s->vkfn.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                                  &slot->sets[index], 0, NULL);
    s->vkfn.CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(constants),
                             &constants);
    s->vkfn.CmdDispatch(commands, groups.across, groups.down, 1);
}

int ff_quality_vk_record_pair(const QualityVkRunner *runner, QualityVkSlot *slot,
                              const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const FFVulkanFunctions *vk = &runner->device->vk.vkfn;
    const VkBufferCopy output   = { .dstOffset = slot->output_offset, .size = runner->output_size };
    VkCommandBuffer commands    = slot->exec->buf;
    const int ret               = record_start(runner, slot, pictures);

    if (ret < 0)
        return ret;

    for (int stage = 0; stage < runner->nb_stages; stage++) {
        if (stage)
            ff_quality_vk_record_barriers(vk, commands, &shader_to_shader, NULL, 0);
        for (int i = 0; i < runner->plan->nb_passes; i++)
            if (runner->stages[i] == stage)
                record_pass(runner, slot, pictures, i);
    }

    ff_quality_vk_record_barriers(vk, commands, &shader_to_copy, NULL, 0);
    vk->CmdCopyBuffer(commands, slot->memory->sums.buf, runner->output.buf, 1, &output);
    ff_quality_vk_record_barriers(vk, commands, &copy_to_host_and_upload, NULL, 0);
    return 0;
}
