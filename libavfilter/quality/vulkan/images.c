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

#include "images.h"

static VkFormat integer_format(int depth, int components)
{
    if (depth > 8)
        return components > 1 ? VK_FORMAT_R16G16_UINT : VK_FORMAT_R16_UINT;
    return components > 1 ? VK_FORMAT_R8G8_UINT : VK_FORMAT_R8_UINT;
}

static VkImageSubresourceRange whole(VkImageAspectFlags aspect)
{
    return (VkImageSubresourceRange){ .aspectMask = aspect, .levelCount = 1, .layerCount = 1 };
}

int ff_quality_vk_view_plane(QualityVkDevice *device, VkImageView *view, const AVFrame *frame,
                             const QualityLayout *layout, int plane, unsigned mark)
{
    const AVVulkanDeviceContext *hwctx = device->vk.hwctx;
    const QualityPlaneLayout *place    = &layout->planes[plane];
    AVVkFrame *images                  = (AVVkFrame *)frame->data[0];

    /* A decoder's images have uses that an integer format does not allow. */
    const VkImageViewUsageCreateInfo usage = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
    };
    const VkImageViewCreateInfo info = {
        .sType            = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext            = &usage,
        .image            = images->img[ff_vk_count_images(images) > 1 ? place->index : 0],
        .viewType         = VK_IMAGE_VIEW_TYPE_2D,
        .format           = integer_format(layout->depth, place->step),
        .components.r     = place->offset ? VK_COMPONENT_SWIZZLE_G : VK_COMPONENT_SWIZZLE_R,
        .components.g     = mark & 1 ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_ZERO,
        .components.b     = mark & 2 ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_ZERO,
        .subresourceRange = whole(ff_vk_aspect_flag((AVFrame *)frame, place->index)),
    };

    return ff_quality_vk_check(
        device, device->vk.vkfn.CreateImageView(hwctx->act_dev, &info, hwctx->alloc, view),
        "view a frame");
}

void ff_quality_vk_view_free(QualityVkDevice *device, VkImageView *view)
{
    device->vk.vkfn.DestroyImageView(device->vk.hwctx->act_dev, *view, device->vk.hwctx->alloc);
    *view = VK_NULL_HANDLE;
}

static av_cold int bind_memory(QualityVkDevice *device, QualityVkImage *image)
{
    const FFVulkanFunctions *vk = &device->vk.vkfn;
    VkDevice handle             = device->vk.hwctx->act_dev;

    const VkImageMemoryRequirementsInfo2 query = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
        .image = image->image,
    };
    VkMemoryRequirements2 needs = { .sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2 };
    VkBindImageMemoryInfo info  = { .sType = VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO };
    int ret;

    vk->GetImageMemoryRequirements2(handle, &query, &needs);
    ret = ff_vk_alloc_mem(&device->vk, &needs.memoryRequirements,
                          VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL, NULL, &image->memory);
    if (ret < 0)
        return ret;
    info.image  = image->image;
    info.memory = image->memory;
    return ff_quality_vk_check(device, vk->BindImageMemory2(handle, 1, &info), "bind an image");
}

av_cold int ff_quality_vk_image_init(QualityVkDevice *device, QualityVkImage *image, int width,
                                     int height, int depth)
{
    const FFVulkanFunctions *vk        = &device->vk.vkfn;
    const AVVulkanDeviceContext *hwctx = device->vk.hwctx;

    const VkImageCreateInfo info = {
        .sType       = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType   = VK_IMAGE_TYPE_2D,
        .format      = integer_format(depth, 1),
        .extent      = { width, height, 1 },
        .mipLevels   = 1,
        .arrayLayers = 1,
        .samples     = VK_SAMPLE_COUNT_1_BIT,
        .tiling      = VK_IMAGE_TILING_OPTIMAL,
        .usage       = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT,
    };
    VkImageViewCreateInfo view_info = {
        .sType            = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .viewType         = VK_IMAGE_VIEW_TYPE_2D,
        .format           = info.format,
        .subresourceRange = whole(VK_IMAGE_ASPECT_COLOR_BIT),
    };
    VkFormatProperties2 format = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2 };
    VkResult result;
    int ret;

    vk->GetPhysicalDeviceFormatProperties2(hwctx->phys_dev, info.format, &format);
    if (!(format.formatProperties.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)) {
        av_log(device->filter, AV_LOG_ERROR,
               "%s lacks storage images of VK_FORMAT_R%d_UINT, which this filter needs for inputs "
               "that differ in size, depth or chroma sampling.\n",
               device->name, 8 * ff_quality_sample_size(depth));
        return AVERROR(ENOSYS);
    }

    result = vk->CreateImage(hwctx->act_dev, &info, hwctx->alloc, &image->image);
    if ((ret = ff_quality_vk_check(device, result, "create an image")) < 0 ||
        (ret = bind_memory(device, image)) < 0)
        return ret;

    view_info.image = image->image;
    result          = vk->CreateImageView(hwctx->act_dev, &view_info, hwctx->alloc, &image->view);
    return ff_quality_vk_check(device, result, "view an image");
}

av_cold void ff_quality_vk_image_uninit(QualityVkDevice *device, QualityVkImage *image)
{
    const AVVulkanDeviceContext *hwctx = device->vk.hwctx;

    ff_quality_vk_view_free(device, &image->view);
    device->vk.vkfn.DestroyImage(hwctx->act_dev, image->image, hwctx->alloc);
    device->vk.vkfn.FreeMemory(hwctx->act_dev, image->memory, hwctx->alloc);
}

VkImageMemoryBarrier2 ff_quality_vk_image_discard(const QualityVkImage *image)
{
    return (VkImageMemoryBarrier2){
        .sType               = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
        .srcStageMask        = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        .dstStageMask        = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        .dstAccessMask       = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
        .oldLayout           = VK_IMAGE_LAYOUT_UNDEFINED,
        .newLayout           = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image               = image->image,
        .subresourceRange    = whole(VK_IMAGE_ASPECT_COLOR_BIT),
    };
}
