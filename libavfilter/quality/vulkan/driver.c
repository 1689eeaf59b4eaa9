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

#include "config.h"

#include <string.h>

#ifdef _WIN32
#include "compat/w32dlfcn.h"
#else
#include <dlfcn.h>
#endif

#include "libavutil/mem.h"

#include "libavfilter/quality/devices.h"

#include "device.h"

#define LOAD(get_address, instance, name) ((PFN_##name)(get_address)(instance, #name))

static av_cold enum QualityGpuKind kind_of_device(PFN_vkGetInstanceProcAddr get_address,
                                                  VkInstance instance, VkPhysicalDevice device)
{
    VkPhysicalDeviceProperties properties;

    LOAD(get_address, instance, vkGetPhysicalDeviceProperties)(device, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_3)
        return QUALITY_GPU_UNUSABLE;
    switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return QUALITY_GPU_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
        return QUALITY_GPU_INTEGRATED;
    default:
        return QUALITY_GPU_SOFTWARE;
    }
}

/** With FFmpeg's version of the API, since the order of the devices can depend on that. */
static av_cold int list_loaded(PFN_vkGetInstanceProcAddr get_address,
                               enum QualityGpuKind kinds[QUALITY_MAX_GPUS])
{
    const VkApplicationInfo application = { .sType      = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3 };
    const VkInstanceCreateInfo info     = {
        .sType            = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
#ifdef __APPLE__
        .flags                   = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
        .enabledExtensionCount   = 1,
        .ppEnabledExtensionNames = &(const char *){ VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME },
#endif
    };
    VkPhysicalDevice devices[QUALITY_MAX_GPUS];
    uint32_t count = QUALITY_MAX_GPUS;
    VkInstance instance;

    if (!get_address || LOAD(get_address, NULL, vkCreateInstance)(&info, NULL, &instance) < 0)
        return 0;
    if (LOAD(get_address, instance, vkEnumeratePhysicalDevices)(instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++)
        kinds[i] = kind_of_device(get_address, instance, devices[i]);
    LOAD(get_address, instance, vkDestroyInstance)(instance, NULL);
    return (int)count;
}

#if CONFIG_VULKAN_STATIC
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                               const char *name);

static av_cold int list(enum QualityGpuKind kinds[QUALITY_MAX_GPUS])
{
    return list_loaded(vkGetInstanceProcAddr, kinds);
}
#else
static av_cold int list(enum QualityGpuKind kinds[QUALITY_MAX_GPUS])
{
    static const char *const names[] = {
#ifdef _WIN32
        "vulkan-1.dll",
#elif defined(__APPLE__)
        "libvulkan.dylib",
        "libvulkan.1.dylib",
        "libMoltenVK.dylib",
#else
        "libvulkan.so.1",
        "libvulkan.so",
#endif
    };
    void *library = NULL;
    int count;

    for (int i = 0; i < FF_ARRAY_ELEMS(names) && !library; i++)
        library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return 0;
    count = list_loaded((PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr"), kinds);
    dlclose(library);
    return count;
}
#endif

static av_cold enum QualityGpuKind kind(const AVHWDeviceContext *context)
{
    const AVVulkanDeviceContext *hwctx = context->hwctx;

    return kind_of_device(hwctx->get_proc_addr, hwctx->inst, hwctx->phys_dev);
}

static av_cold int has_memory_budget(const AVVulkanDeviceContext *hwctx)
{
    const PFN_vkEnumerateDeviceExtensionProperties enumerate =
        LOAD(hwctx->get_proc_addr, hwctx->inst, vkEnumerateDeviceExtensionProperties);
    VkExtensionProperties *extensions;
    uint32_t count;
    int found = 0;

    if (enumerate(hwctx->phys_dev, NULL, &count, NULL) < 0 ||
        !(extensions = av_calloc(count, sizeof(*extensions))))
        return 0;
    if (enumerate(hwctx->phys_dev, NULL, &count, extensions) >= 0)
        for (uint32_t i = 0; i < count; i++)
            found |= !strcmp(extensions[i].extensionName, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    av_free(extensions);
    return found;
}

/** Of the device's emptiest heap. A query needs its extension to be supported, not enabled. */
static av_cold uint64_t free_memory(const AVHWDeviceContext *context)
{
    const AVVulkanDeviceContext *hwctx               = context->hwctx;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
    };
    VkPhysicalDeviceMemoryProperties2 memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
        .pNext = &budget,
    };
    const PFN_vkGetPhysicalDeviceMemoryProperties2 get_properties =
        LOAD(hwctx->get_proc_addr, hwctx->inst, vkGetPhysicalDeviceMemoryProperties2);
    uint64_t most = 0;

    if (!has_memory_budget(hwctx))
        return 0;
    get_properties(hwctx->phys_dev, &memory);
    for (uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; i++)
        if (memory.memoryProperties.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT &&
            budget.heapBudget[i] > budget.heapUsage[i])
            most = FFMAX(most, budget.heapBudget[i] - budget.heapUsage[i]);
    return most;
}

const QualityDriver ff_quality_vk_driver = { AV_HWDEVICE_TYPE_VULKAN, list, kind, free_memory };
