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

/**
 * @file
 * A Vulkan layer for the tests that makes one device misbehave in the way that
 * $QUALITY_VULKAN_FAULT names. Some faults take a number, after a colon.
 * With $QUALITY_VULKAN_DISCRETE it also passes for a discrete GPU.
 */

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <vulkan/vk_layer.h>

#define INSTANCE_FUNCTIONS(X)                                                                      \
    X(CreateDevice)                                                                                \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceFormatProperties2)                                                          \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties2)

#define DEVICE_FUNCTIONS(X)                                                                        \
    X(CmdDispatch)                                                                                 \
    X(CreateImageView)                                                                             \
    X(UpdateDescriptorSets)                                                                        \
    X(GetDeviceQueue2)                                                                             \
    X(GetFenceStatus)                                                                              \
    X(QueueSubmit2)                                                                                \
    X(WaitForFences)

static struct {
#define X(name) PFN_vk##name name;
    X(GetInstanceProcAddr)
    X(GetDeviceProcAddr)
    INSTANCE_FUNCTIONS(X)
    DEVICE_FUNCTIONS(X)
#undef X
} next;

/** No other pass has so many rows of groups at the sizes of the tests. */
#define THUMBNAIL_ROWS 18

/* Only the filter dispatches, so a submission that follows a dispatch is a pair, or thumbnails. */
static _Thread_local int recorded_pair;
static atomic_int nb_dispatches, nb_pairs;
static VkImageView black_view;

/** Returns 0 if this is not the fault, else its number, by default 1. */
static int fault(const char *name)
{
    const char *chosen  = getenv("QUALITY_VULKAN_FAULT");
    const size_t length = strlen(name);

    if (!chosen || strcspn(chosen, ":") != length || strncmp(chosen, name, length) != 0)
        return 0;
    return chosen[length] ? (int)strtol(chosen + length + 1, NULL, 10) : 1;
}

/** Whether this is the fault and its number of pairs has been submitted. */
static int struck(const char *name)
{
    return fault(name) && nb_pairs >= fault(name);
}

static void *find_struct(const void *chain, VkStructureType type)
{
    VkBaseOutStructure *link = (VkBaseOutStructure *)chain;

    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

static VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceFeatures2(VkPhysicalDevice device,
                                                             VkPhysicalDeviceFeatures2 *features)
{
    VkPhysicalDeviceVulkan11Features *features_11 =
        find_struct(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    VkPhysicalDeviceVulkan12Features *features_12 =
        find_struct(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    VkPhysicalDeviceVulkan13Features *features_13 =
        find_struct(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);

    next.GetPhysicalDeviceFeatures2(device, features);
    if (fault("shaderInt64"))
        features->features.shaderInt64 = VK_FALSE;
    if (fault("shaderFloat64"))
        features->features.shaderFloat64 = VK_FALSE;
    if (fault("storageBuffer16BitAccess") && features_11)
        features_11->storageBuffer16BitAccess = VK_FALSE;
    if (fault("bufferDeviceAddress") && features_12)
        features_12->bufferDeviceAddress = VK_FALSE;
    if (fault("maintenance4") && features_13)
        features_13->maintenance4 = VK_FALSE;
}

static VKAPI_ATTR void VKAPI_CALL
GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    next.GetPhysicalDeviceProperties(device, properties);
    if (getenv("QUALITY_VULKAN_DISCRETE"))
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static VKAPI_ATTR void VKAPI_CALL
GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties)
{
    VkPhysicalDeviceVulkan11Properties *properties_11 =
        find_struct(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    VkPhysicalDeviceLimits *limits = &properties->properties.limits;

    next.GetPhysicalDeviceProperties2(device, properties);
    if (fault("maxComputeSharedMemorySize"))
        limits->maxComputeSharedMemorySize = fault("maxComputeSharedMemorySize");
    if (fault("maxStorageBufferRange"))
        limits->maxStorageBufferRange = fault("maxStorageBufferRange");
    if (fault("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT") && properties_11)
        properties_11->subgroupSupportedOperations &= ~VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
}

static VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceFormatProperties2(
    VkPhysicalDevice device, VkFormat format, VkFormatProperties2 *properties)
{
    next.GetPhysicalDeviceFormatProperties2(device, format, properties);
    if (fault("VK_FORMAT_R8_UINT") && format == VK_FORMAT_R8_UINT)
        properties->formatProperties.optimalTilingFeatures &= ~VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
}

/* With the fault "queues", each family claims so many, and all of them are its first. */
static VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceQueueFamilyProperties2(
    VkPhysicalDevice device, uint32_t *count, VkQueueFamilyProperties2 *families)
{
    next.GetPhysicalDeviceQueueFamilyProperties2(device, count, families);
    for (uint32_t i = 0; fault("queues") && families && i < *count; i++)
        families[i].queueFamilyProperties.queueCount = fault("queues");
}

static VKAPI_ATTR void VKAPI_CALL GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info,
                                                  VkQueue *queue)
{
    VkDeviceQueueInfo2 real = *info;

    if (fault("queues"))
        real.queueIndex = 0;
    next.GetDeviceQueue2(device, &real, queue);
}

static VKAPI_ATTR void VKAPI_CALL CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y,
                                              uint32_t z)
{
    const int thumbnail = y == THUMBNAIL_ROWS;

    recorded_pair |= !thumbnail;
    if (thumbnail ? !fault("skip-thumbnails") : ++nb_dispatches != fault("skip-dispatch"))
        next.CmdDispatch(commands, x, y, z);
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateImageView(VkDevice device,
                                                      const VkImageViewCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkImageView *view)
{
    VkImageViewCreateInfo black = *info;

    /* Only the filter's views of frames set green. The black twin is left to the device's end. */
    black.components.r = black.components.g = black.components.b = VK_COMPONENT_SWIZZLE_ZERO;
    if (!black_view && info->components.g && (struck("stale-view-once") || struck("stale-view")))
        next.CreateImageView(device, &black, allocator, &black_view);
    return next.CreateImageView(device, info, allocator, view);
}

static VKAPI_ATTR void VKAPI_CALL UpdateDescriptorSets(VkDevice device, uint32_t count,
                                                       const VkWriteDescriptorSet *writes,
                                                       uint32_t nb_copies,
                                                       const VkCopyDescriptorSet *copies)
{
    static int nb_stale;
    VkWriteDescriptorSet stale = writes[0];
    VkDescriptorImageInfo images[2];

    if (black_view && stale.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE &&
        (fault("stale-view") || !nb_stale++)) {
        memcpy(images, stale.pImageInfo, sizeof(images));
        images[1].imageView = black_view;
        stale.pImageInfo    = images;
        writes              = &stale;
    }
    next.UpdateDescriptorSets(device, count, writes, nb_copies, copies);
}

static VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit2(VkQueue queue, uint32_t count,
                                                   const VkSubmitInfo2 *submissions, VkFence fence)
{
    VkSubmitInfo2 empty = submissions[0];

    if (recorded_pair) {
        recorded_pair = 0;
        nb_pairs++;
        if (struck("lost-at-submit"))
            return VK_ERROR_DEVICE_LOST;
        if (struck("lost-silently")) {
            empty.commandBufferInfoCount = 0;
            return next.QueueSubmit2(queue, 1, &empty, fence);
        }
    }
    return next.QueueSubmit2(queue, count, submissions, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL GetFenceStatus(VkDevice device, VkFence fence)
{
    return struck("lost-at-fence") ? VK_ERROR_DEVICE_LOST : next.GetFenceStatus(device, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL WaitForFences(VkDevice device, uint32_t count,
                                                    const VkFence *fences, VkBool32 all,
                                                    uint64_t timeout)
{
    const VkResult result = next.WaitForFences(device, count, fences, all, timeout);

    return struck("lost-at-fence") ? VK_ERROR_DEVICE_LOST : result;
}

/* The rest is the loader's protocol: take the next layer's entry points, and offer ours. */

static VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo *info,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_struct(info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    VkResult result;

    while (link->function != VK_LAYER_LINK_INFO)
        link = find_struct(link->pNext, link->sType);
    next.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo       = link->u.pLayerInfo->pNext;

    result = ((PFN_vkCreateInstance)next.GetInstanceProcAddr(NULL, "vkCreateInstance"))(
        info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
#define X(name) next.name = (PFN_vk##name)next.GetInstanceProcAddr(*instance, "vk" #name);
    INSTANCE_FUNCTIONS(X)
#undef X
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical,
                                                   const VkDeviceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkDevice *device)
{
    VkLayerDeviceCreateInfo *link = find_struct(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    VkResult result;

    while (link->function != VK_LAYER_LINK_INFO)
        link = find_struct(link->pNext, link->sType);
    next.GetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo     = link->u.pLayerInfo->pNext;

    for (uint32_t i = 0; fault("queues") && i < info->queueCreateInfoCount; i++)
        ((VkDeviceQueueCreateInfo *)info->pQueueCreateInfos)[i].queueCount = 1;
    result = next.CreateDevice(physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;
#define X(name) next.name = (PFN_vk##name)next.GetDeviceProcAddr(*device, "vk" #name);
    DEVICE_FUNCTIONS(X)
#undef X
    return VK_SUCCESS;
}

#define OFFER(name)                                                                                \
    if (!strcmp(wanted, "vk" #name))                                                               \
        return (PFN_vkVoidFunction)(name);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetDeviceProcAddr(VkDevice device, const char *wanted)
{
    DEVICE_FUNCTIONS(OFFER)
    if (!strcmp(wanted, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)vkGetDeviceProcAddr;
    return next.GetDeviceProcAddr(device, wanted);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                               const char *wanted)
{
    OFFER(CreateInstance)
    INSTANCE_FUNCTIONS(OFFER)
    return next.GetInstanceProcAddr ? next.GetInstanceProcAddr(instance, wanted) : NULL;
}
