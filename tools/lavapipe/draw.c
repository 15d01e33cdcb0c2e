/* Draws one full-screen triangle with one texture through Vulkan, and writes the picture's words.
 *
 * usage: draw VERTEX.spv FRAGMENT.spv TEXELS OUT KEY=NUMBER...
 *
 * The numbers are Vulkan's own. TEXELS holds the levels in turn, without gaps. */
#include "vulkan_helpers.h"

static const VkFormat PICTURE_FORMAT = VK_FORMAT_R32G32B32A32_UINT;
static char **settings;

static double setting(const char *key) {
    size_t length = strlen(key);
    for (char **each = settings; *each; each++)
        if (!strncmp(*each, key, length) && (*each)[length] == '=')
            return atof(*each + length + 1);
    fail(key);
    return 0;
}

static void create_device(void) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
    VkInstance instance;
    CHECK(vkCreateInstance(&(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL, &instance));
    VkPhysicalDevice physical;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) fail("finding lavapipe");
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(physical, &features);
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    const char *extensions[] = {"VK_EXT_custom_border_color", "VK_KHR_sampler_mirror_clamp_to_edge"};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions, .pEnabledFeatures = &features};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

static VkImageView upload_texture(VkCommandBuffer commands, const char *path) {
    VkImageViewType view_type = setting("view_type");
    VkImageAspectFlags aspect = setting("aspect");
    int is_cube = view_type == VK_IMAGE_VIEW_TYPE_CUBE || view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO), .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = setting("image_type"), .format = setting("format"),
                              .extent = {setting("width"), setting("height"), setting("depth")},
                              .mipLevels = setting("levels"), .arrayLayers = setting("layers"), .samples = 1,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageViewCreateInfo view_info = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = view_type, .format = info.format,
                                       .components = {setting("r"), setting("g"), setting("b"), setting("a")},
                                       .subresourceRange = {aspect, setting("base_level"), VK_REMAINING_MIP_LEVELS,
                                                            setting("base_layer"), VK_REMAINING_ARRAY_LAYERS}};
    VkImageView view = create_image(&info, &view_info);

    size_t size, offset = 0;
    void *mapped, *texels = read_file(path, &size);
    VkBuffer buffer = create_buffer(size, &mapped);
    memcpy(mapped, texels, size);
    barrier(commands, view_info.image, aspect, VK_IMAGE_LAYOUT_UNDEFINED);
    uint32_t block = setting("block_size"), block_bytes = setting("block_bytes");
    for (uint32_t level = 0; level < info.mipLevels; level++) {
        VkExtent3D extent = {halved(info.extent.width, level), halved(info.extent.height, level), halved(info.extent.depth, level)};
        VkBufferImageCopy copy = {offset, .imageSubresource = {aspect, level, 0, info.arrayLayers}, .imageExtent = extent};
        vkCmdCopyBufferToImage(commands, buffer, view_info.image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        size_t blocks = (extent.width + block - 1) / block * ((extent.height + block - 1) / block);
        offset += blocks * extent.depth * info.arrayLayers * block_bytes;
    }
    barrier(commands, view_info.image, aspect, VK_IMAGE_LAYOUT_GENERAL);
    return view;
}

static VkSampler create_sampler(void) {
    VkSamplerCustomBorderColorCreateInfoEXT custom = {
        TYPE(SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT), .format = setting("format"),
        .customBorderColor.float32 = {setting("border0"), setting("border1"), setting("border2"), setting("border3")}};
    VkSamplerCreateInfo info = {TYPE(SAMPLER_CREATE_INFO), &custom, .magFilter = setting("mag_filter"),
                                .minFilter = setting("min_filter"), .mipmapMode = setting("mip_filter"),
                                .addressModeU = setting("wrap0"), .addressModeV = setting("wrap1"), .addressModeW = setting("wrap2"),
                                .mipLodBias = setting("lod_bias"), .compareEnable = setting("compare") > 0, .compareOp = setting("compare"),
                                .minLod = setting("min_lod"), .maxLod = setting("max_lod"), .borderColor = setting("border"),
                                .unnormalizedCoordinates = setting("unnormalized")};
    VkSampler sampler;
    CHECK(vkCreateSampler(device, &info, NULL, &sampler));
    return sampler;
}

static VkPipelineLayout bind_texture(VkCommandBuffer commands, VkImageView view) {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1, .pBindings = &binding};
    VkDescriptorSetLayout set_layout;
    CHECK(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
    VkDescriptorPoolCreateInfo pool_info = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                            .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    CHECK(vkCreateDescriptorPool(device, &pool_info, NULL, &allocation.descriptorPool));
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1, .descriptorType = type,
                                  .pImageInfo = &(VkDescriptorImageInfo){create_sampler(), view, VK_IMAGE_LAYOUT_GENERAL}};
    CHECK(vkAllocateDescriptorSets(device, &allocation, &write.dstSet));
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    VkPipelineLayoutCreateInfo layout_info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &set_layout};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &write.dstSet, 0, NULL);
    return layout;
}

static void draw(VkCommandBuffer commands, char **shaders, VkPipelineLayout layout, VkImageView target, uint32_t side) {
    VkAttachmentDescription attachment = {.format = PICTURE_FORMAT, .samples = 1, .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkRenderPassCreateInfo pass_info = {TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = 1, .pAttachments = &attachment,
                                        .subpassCount = 1, .pSubpasses = &subpass};
    VkRenderPassBeginInfo pass = {TYPE(RENDER_PASS_BEGIN_INFO), .renderArea.extent = {side, side}};
    CHECK(vkCreateRenderPass(device, &pass_info, NULL, &pass.renderPass));
    VkFramebufferCreateInfo framebuffer = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = pass.renderPass, .attachmentCount = 1,
                                           .pAttachments = &target, .width = side, .height = side, .layers = 1};
    CHECK(vkCreateFramebuffer(device, &framebuffer, NULL, &pass.framebuffer));

    VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, shaders[0]), stage(VK_SHADER_STAGE_FRAGMENT_BIT, shaders[1])};
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .stageCount = 2, .pStages = stages, .layout = layout, .renderPass = pass.renderPass,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .pViewports = &(VkViewport){0, 0, side, side, 0, 1},
            .scissorCount = 1, .pScissors = &pass.renderArea},
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = 1},
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
            .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}}};
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
}

int main(int count, char **arguments) {
    if (count < 5) fail("reading the arguments");
    settings = arguments + 5;
    create_device();
    VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    VkCommandBuffer commands;
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));

    uint32_t side = setting("side");
    VkImageCreateInfo picture = {TYPE(IMAGE_CREATE_INFO), .imageType = VK_IMAGE_TYPE_2D, .format = PICTURE_FORMAT,
                                 .extent = {side, side, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1,
                                 .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = PICTURE_FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkImageView target = create_image(&picture, &view);
    draw(commands, arguments + 1, bind_texture(commands, upload_texture(commands, arguments[3])), target, side);

    void *words;
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = picture.extent};
    barrier(commands, view.image, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyImageToBuffer(commands, view.image, VK_IMAGE_LAYOUT_GENERAL, create_buffer(16 * side * side, &words), 1, &copy);
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));

    FILE *out = fopen(arguments[4], "wb");
    if (!out || fwrite(words, 16, side * side, out) != side * side || fclose(out)) fail(arguments[4]);
    return 0;
}
