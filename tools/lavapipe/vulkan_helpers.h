/* What draw.c and module.c share. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CHECK(call) do { if ((call) != VK_SUCCESS) fail(#call); } while (0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

/* From transfers to vertex input. */
#define EVERY_BUFFER_USAGE 0xff

static VkDevice device;

static void fail(const char *what) {
    fprintf(stderr, "%s failed\n", what);
    exit(1);
}

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) fail(path);
    *size = ftell(file);
    rewind(file);
    void *bytes = malloc(*size);
    if (!bytes || fread(bytes, 1, *size, file) != *size) fail(path);
    fclose(file);
    return bytes;
}

/* Lavapipe has one memory type, which the host can see. */
static VkDeviceMemory allocate(VkDeviceSize size) {
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device, &(VkMemoryAllocateInfo){TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = size}, NULL, &memory));
    return memory;
}

static VkBuffer create_buffer(size_t size, void **mapped) {
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = size,
                               .usage = EVERY_BUFFER_USAGE};
    VkBuffer buffer;
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(device, &info, NULL, &buffer));
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkDeviceMemory memory = allocate(needs.size);
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, mapped));
    return buffer;
}

/* Fills in the view's image. */
static VkImageView create_image(const VkImageCreateInfo *info, VkImageViewCreateInfo *view_info) {
    VkMemoryRequirements needs;
    VkImageView view;
    CHECK(vkCreateImage(device, info, NULL, &view_info->image));
    vkGetImageMemoryRequirements(device, view_info->image, &needs);
    CHECK(vkBindImageMemory(device, view_info->image, allocate(needs.size), 0));
    CHECK(vkCreateImageView(device, view_info, NULL, &view));
    return view;
}

static void barrier(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect, VkImageLayout from) {
    VkImageMemoryBarrier info = {TYPE(IMAGE_MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                 .oldLayout = from, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
                                 .subresourceRange = {aspect, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &info);
}

static uint32_t halved(uint32_t side, uint32_t times) {
    return side >> times ? side >> times : 1;
}

static VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits kind, const char *path) {
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO)};
    module.pCode = read_file(path, &module.codeSize);
    VkPipelineShaderStageCreateInfo info = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = kind, .pName = "main"};
    CHECK(vkCreateShaderModule(device, &module, NULL, &info.module));
    return info;
}
