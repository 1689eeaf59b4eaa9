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

#include "libavutil/hwcontext.h"
#include "libavutil/hwcontext_vulkan.h"

#include "quality_faults.h"

/** X(function that makes it, function that destroys it, type of its description, its type) */
#define OBJECTS(X)                                                                                 \
    X(vkAllocateMemory, vkFreeMemory, VkMemoryAllocateInfo, VkDeviceMemory)                        \
    X(vkCreateBuffer, vkDestroyBuffer, VkBufferCreateInfo, VkBuffer)                               \
    X(vkCreateCommandPool, vkDestroyCommandPool, VkCommandPoolCreateInfo, VkCommandPool)           \
    X(vkCreateDescriptorPool, vkDestroyDescriptorPool, VkDescriptorPoolCreateInfo,                 \
      VkDescriptorPool)                                                                            \
    X(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo,  \
      VkDescriptorSetLayout)                                                                       \
    X(vkCreateFence, vkDestroyFence, VkFenceCreateInfo, VkFence)                                   \
    X(vkCreateImage, vkDestroyImage, VkImageCreateInfo, VkImage)                                   \
    X(vkCreateImageView, vkDestroyImageView, VkImageViewCreateInfo, VkImageView)                   \
    X(vkCreatePipelineLayout, vkDestroyPipelineLayout, VkPipelineLayoutCreateInfo,                 \
      VkPipelineLayout)                                                                            \
    X(vkCreateShaderModule, vkDestroyShaderModule, VkShaderModuleCreateInfo, VkShaderModule)

#define DEFINE_WRAPPERS(make, destroy, Info, Object)                                               \
    static PFN_##make real_##make;                                                                 \
    static PFN_##destroy real_##destroy;                                                           \
                                                                                                   \
    static VKAPI_ATTR VkResult VKAPI_CALL counted_##make(                                          \
        VkDevice device, const Info *info, const VkAllocationCallbacks *alloc, Object object[1])   \
    {                                                                                              \
        const VkResult result = fault_due() ? VK_ERROR_OUT_OF_DEVICE_MEMORY                        \
                                            : real_##make(device, info, alloc, object);            \
                                                                                                   \
        fault_count_held(result == VK_SUCCESS);                                                    \
        return result;                                                                             \
    }                                                                                              \
                                                                                                   \
    static VKAPI_ATTR void VKAPI_CALL counted_##destroy(VkDevice device, Object object,            \
                                                        const VkAllocationCallbacks *alloc)        \
    {                                                                                              \
        fault_count_held(-(object != VK_NULL_HANDLE));                                             \
        real_##destroy(device, object, alloc);                                                     \
    }
OBJECTS(DEFINE_WRAPPERS)

/** X(function, its parameters, their names, how many it makes), for what is only failed. */
#define BATCHES(X)                                                                                 \
    X(vkAllocateCommandBuffers,                                                                    \
      (VkDevice d, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made),                \
      (d, info, made), info->commandBufferCount)                                                   \
    X(vkAllocateDescriptorSets,                                                                    \
      (VkDevice d, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *made),                \
      (d, info, made), info->descriptorSetCount)                                                   \
    X(vkCreateComputePipelines,                                                                    \
      (VkDevice d, VkPipelineCache cache, uint32_t count, const VkComputePipelineCreateInfo *info, \
       const VkAllocationCallbacks *alloc, VkPipeline *made),                                      \
      (d, cache, count, info, alloc, made), count)

/* Vulkan promises null handles from these when they fail. */
#define DEFINE_WRAPPER(make, parameters, names, count)                                             \
    static PFN_##make real_##make;                                                                 \
                                                                                                   \
    static VKAPI_ATTR VkResult VKAPI_CALL counted_##make parameters                                \
    {                                                                                              \
        if (!fault_due())                                                                          \
            return real_##make names;                                                              \
        for (uint32_t i = 0; i < (count); i++)                                                     \
            made[i] = VK_NULL_HANDLE;                                                              \
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;                                                      \
    }
BATCHES(DEFINE_WRAPPER)

static PFN_vkGetInstanceProcAddr real_vkGetInstanceProcAddr;
static PFN_vkGetDeviceProcAddr real_vkGetDeviceProcAddr;

#define WRAP(function)                                                                             \
    if (!strcmp(name, #function)) {                                                                \
        real_##function = (PFN_##function)real;                                                    \
        return (PFN_vkVoidFunction)counted_##function;                                             \
    }
#define WRAP_BOTH(make, destroy, Info, Object)   WRAP(make) WRAP(destroy)
#define WRAP_ONE(make, parameters, names, count) WRAP(make)

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL counted_vkGetDeviceProcAddr(VkDevice device,
                                                                            const char *name)
{
    const PFN_vkVoidFunction real = real_vkGetDeviceProcAddr(device, name);

    OBJECTS(WRAP_BOTH)
    BATCHES(WRAP_ONE)
    return real;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL counted_vkGetInstanceProcAddr(VkInstance instance,
                                                                              const char *name)
{
    const PFN_vkVoidFunction real = real_vkGetInstanceProcAddr(instance, name);

    WRAP(vkGetDeviceProcAddr)
    return real;
}

void fault_wrap_vulkan(AVBufferRef *device)
{
    AVVulkanDeviceContext *vulkan = ((AVHWDeviceContext *)device->data)->hwctx;

    real_vkGetInstanceProcAddr = vulkan->get_proc_addr;
    vulkan->get_proc_addr      = counted_vkGetInstanceProcAddr;
}
