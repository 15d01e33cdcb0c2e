/* Runs one SPIR-V module through Vulkan, as the job on standard input says, in the current folder.
 *
 * A job is a list of lines. The numbers are Vulkan's own, and a PLACE is set, binding, element and
 * descriptor type. Each buffer and image is read from its FILE, and afterwards written to FILE.out.
 *
 *   shader FILE STAGE            buffer FILE PLACE FORMAT        sampler - PLACE COMPARES
 *   push FILE                    vertices FILE LOCATION FORMAT   target FILE LOCATION FORMAT
 *   image FILE PLACE FORMAT TEXEL_BYTES VIEW_TYPE WIDTH HEIGHT DEPTH LAYERS LEVELS COMPARES
 *   size - WIDTH HEIGHT          run - X Y Z (workgroups, or vertices and instances)
 *   levels - LAST (that the samplers after this line reach) */
#include "vulkan_helpers.h"

enum { SETS = 8, COLORS = 8, MOST = 512, NAME = 128, DEPTH = COLORS };

/* A file's bytes in a buffer, and the image that they are copied to and from. */
typedef struct {
    char name[NAME];
    size_t size;
    void *bytes;
    VkBuffer buffer;
    VkImage image;
    VkImageAspectFlags aspect;
    uint32_t levels;
    VkBufferImageCopy copies[16];
} Data;

static VkCommandBuffer commands;
static Data data[MOST];
static VkWriteDescriptorSet writes[MOST];
static uint32_t write_sets[MOST], data_count, write_count, stage_count, attribute_count, color_count;
static VkPipelineShaderStageCreateInfo stages[2];
static VkVertexInputAttributeDescription attributes[32];
static VkVertexInputBindingDescription streams[32];
static VkAttachmentDescription attachments[COLORS + 1];
static VkAttachmentReference references[COLORS + 1];
static VkImageView targets[COLORS + 1];
static uint32_t target_count, width, height;
static Data *push;

static uint32_t number(void) {
    uint32_t value;
    if (scanf("%u", &value) != 1) fail("reading a number");
    return value;
}

static void *kept(const void *value, size_t size) {
    return memcpy(malloc(size), value, size);
}

/* Turns on every feature that the driver has. */
static void create_device(void) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstance instance;
    VkPhysicalDevice physical;
    CHECK(vkCreateInstance(&(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkPhysicalDeviceVulkan13Features third = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features second = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &third};
    VkPhysicalDeviceVulkan11Features first = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &second};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), &first};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), &features, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

static Data *load(const char *name) {
    if (data_count == MOST) fail("finding room for a resource");
    Data *each = &data[data_count++];
    void *bytes = read_file(strcpy(each->name, name), &each->size);
    each->buffer = create_buffer(each->size, &each->bytes);
    memcpy(each->bytes, bytes, each->size);
    return each;
}

static VkWriteDescriptorSet *read_place(void) {
    if (write_count == MOST) fail("finding room for a descriptor");
    if ((write_sets[write_count] = number()) >= SETS) fail("finding room for a set");
    VkWriteDescriptorSet *write = &writes[write_count++];
    *write = (VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1};
    write->dstBinding = number();
    write->dstArrayElement = number();
    write->descriptorType = number();
    return write;
}

static void add_buffer(const char *name) {
    VkWriteDescriptorSet *write = read_place();
    VkDescriptorBufferInfo info = {load(name)->buffer, 0, VK_WHOLE_SIZE};
    VkBufferViewCreateInfo view_info = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = info.buffer, .format = number(), .range = VK_WHOLE_SIZE};
    VkBufferView view = VK_NULL_HANDLE;
    if (view_info.format) CHECK(vkCreateBufferView(device, &view_info, NULL, &view));
    write->pBufferInfo = kept(&info, sizeof info);
    write->pTexelBufferView = kept(&view, sizeof view);
}

static float last_level = 15;

static void add_sampler(VkWriteDescriptorSet *write, VkImageView view, int filters) {
    VkSamplerCreateInfo info = {TYPE(SAMPLER_CREATE_INFO), .magFilter = filters, .minFilter = filters, .mipmapMode = filters,
                                .compareEnable = number(), .compareOp = VK_COMPARE_OP_LESS, .maxLod = last_level};
    VkDescriptorImageInfo image = {VK_NULL_HANDLE, view, VK_IMAGE_LAYOUT_GENERAL};
    CHECK(vkCreateSampler(device, &info, NULL, &image.sampler));
    write->pImageInfo = kept(&image, sizeof image);
}

static VkImageView upload(const char *name, VkImageCreateInfo info, VkImageViewType view_type, uint32_t texel_bytes) {
    Data *each = load(name);
    each->aspect = info.format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.samples = 1;
    info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImageViewCreateInfo view_info = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = view_type, .format = info.format,
                                       .subresourceRange = {each->aspect, 0, info.mipLevels, 0, info.arrayLayers}};
    VkImageView view = create_image(&info, &view_info);
    each->image = view_info.image;
    for (size_t offset = 0; each->levels < info.mipLevels; each->levels++) {
        uint32_t level = each->levels;
        VkExtent3D extent = {halved(info.extent.width, level), halved(info.extent.height, level), halved(info.extent.depth, level)};
        each->copies[level] = (VkBufferImageCopy){offset, .imageSubresource = {each->aspect, level, 0, info.arrayLayers}, .imageExtent = extent};
        offset += extent.width * extent.height * extent.depth * info.arrayLayers * texel_bytes;
    }
    barrier(commands, each->image, each->aspect, VK_IMAGE_LAYOUT_UNDEFINED);
    vkCmdCopyBufferToImage(commands, each->buffer, each->image, VK_IMAGE_LAYOUT_GENERAL, each->levels, each->copies);
    barrier(commands, each->image, each->aspect, VK_IMAGE_LAYOUT_GENERAL);
    return view;
}

static void add_image(const char *name) {
    static const VkImageType IMAGE_TYPES[] = {0, 1, 2, 1, 0, 1, 1};
    VkWriteDescriptorSet *write = read_place();
    VkImageCreateInfo info = {.format = number()};
    uint32_t texel_bytes = number(), view_type = number() % 7;
    uint32_t *fields[] = {&info.extent.width, &info.extent.height, &info.extent.depth, &info.arrayLayers, &info.mipLevels};
    for (int index = 0; index < 5; index++) *fields[index] = number();
    info.imageType = IMAGE_TYPES[view_type];
    info.flags = view_type && view_type % 3 == 0 ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0;
    info.usage = write->descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    int is_integer = info.format == VK_FORMAT_R32G32B32A32_UINT || info.format == VK_FORMAT_R32G32B32A32_SINT;
    add_sampler(write, upload(name, info, view_type, texel_bytes), !is_integer);
}

static void add_target(const char *name) {
    uint32_t location = number() % (COLORS + 1);
    VkImageCreateInfo info = {.imageType = VK_IMAGE_TYPE_2D, .format = number(), .extent = {width, height, 1}, .mipLevels = 1, .arrayLayers = 1,
                              .usage = location == DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    attachments[target_count] = (VkAttachmentDescription){.format = info.format, .samples = 1, .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    references[location].attachment = target_count;
    targets[target_count++] = upload(name, info, VK_IMAGE_VIEW_TYPE_2D, 16);
    if (location != DEPTH && location >= color_count) color_count = location + 1;
}

static void add_vertices(const char *name) {
    uint32_t location = number(), index = attribute_count++ % 32;
    attributes[index] = (VkVertexInputAttributeDescription){location, index, number(), 0};
    streams[index] = (VkVertexInputBindingDescription){index, 16, VK_VERTEX_INPUT_RATE_VERTEX};
    vkCmdBindVertexBuffers(commands, index, 1, &load(name)->buffer, &(VkDeviceSize){0});
}

/* The elements of an array come in order, one after the other. */
static VkPipelineLayout bind_descriptors(VkPipelineBindPoint point) {
    VkDescriptorSetLayout layouts[SETS];
    for (uint32_t set = 0; set < SETS; set++) {
        VkDescriptorSetLayoutBinding bindings[MOST];
        VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .pBindings = bindings};
        for (uint32_t index = 0; index < write_count; index++) {
            if (write_sets[index] != set) continue;
            VkWriteDescriptorSet *write = &writes[index];
            info.bindingCount += write->dstArrayElement == 0;
            bindings[info.bindingCount - 1] =
                (VkDescriptorSetLayoutBinding){write->dstBinding, write->descriptorType, write->dstArrayElement + 1, stages[0].stage | (stages[1].stage & VK_SHADER_STAGE_GEOMETRY_BIT)};
        }
        CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &layouts[set]));
    }
    VkDescriptorPoolSize sizes[8];
    for (uint32_t type = 0; type < 8; type++) sizes[type] = (VkDescriptorPoolSize){type, MOST};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = SETS, .poolSizeCount = 8, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = SETS, .pSetLayouts = layouts};
    VkDescriptorSet sets[SETS];
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &allocation.descriptorPool));
    CHECK(vkAllocateDescriptorSets(device, &allocation, sets));
    for (uint32_t index = 0; index < write_count; index++) writes[index].dstSet = sets[write_sets[index]];
    vkUpdateDescriptorSets(device, write_count, writes, 0, NULL);
    VkPushConstantRange range = {stages[0].stage, 0, push ? push->size : 0};
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = SETS, .pSetLayouts = layouts,
                                       .pushConstantRangeCount = push != NULL, .pPushConstantRanges = &range};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
    vkCmdBindDescriptorSets(commands, point, layout, 0, SETS, sets, 0, NULL);
    if (push) vkCmdPushConstants(commands, layout, range.stageFlags, 0, range.size, push->bytes);
    return layout;
}

/* A fragment shader is drawn on one triangle. A vertex shader's points end in a geometry shader. */
static void draw(uint32_t vertices, uint32_t instances) {
    int rasterizes = stages[0].stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    VkSubpassDescription subpass = {.colorAttachmentCount = color_count, .pColorAttachments = references, .pDepthStencilAttachment = &references[DEPTH]};
    VkRenderPassCreateInfo pass_info = {TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = target_count, .pAttachments = attachments,
                                        .subpassCount = 1, .pSubpasses = &subpass};
    VkRenderPassBeginInfo pass = {TYPE(RENDER_PASS_BEGIN_INFO), .renderArea.extent = {width, height}};
    CHECK(vkCreateRenderPass(device, &pass_info, NULL, &pass.renderPass));
    VkFramebufferCreateInfo framebuffer = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = pass.renderPass, .attachmentCount = target_count,
                                           .pAttachments = targets, .width = width, .height = height, .layers = 1};
    CHECK(vkCreateFramebuffer(device, &framebuffer, NULL, &pass.framebuffer));
    VkPipelineColorBlendAttachmentState blends[COLORS];
    for (int index = 0; index < COLORS; index++) blends[index] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 15};
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .stageCount = 2, .pStages = stages, .renderPass = pass.renderPass,
        .layout = bind_descriptors(VK_PIPELINE_BIND_POINT_GRAPHICS),
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), NULL, 0, attribute_count, streams, attribute_count, attributes},
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
            .topology = rasterizes ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST : VK_PRIMITIVE_TOPOLOGY_POINT_LIST},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .pViewports = &(VkViewport){0, 0, width, height, 0, 1},
            .scissorCount = 1, .pScissors = &pass.renderArea},
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .rasterizerDiscardEnable = !rasterizes, .frontFace = VK_FRONT_FACE_CLOCKWISE, .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = 1},
        .pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
            TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = 1, .depthWriteEnable = 1, .depthCompareOp = VK_COMPARE_OP_ALWAYS},
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = color_count, .pAttachments = blends}};
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, vertices, instances, 0, 0);
    vkCmdEndRenderPass(commands);
}

static void run(void) {
    uint32_t x = number(), y = number(), z = number();
    if (stages[0].stage != VK_SHADER_STAGE_COMPUTE_BIT) return draw(x, y);
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stages[0],
                                        .layout = bind_descriptors(VK_PIPELINE_BIND_POINT_COMPUTE)};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(commands, x, y, z);
}

static void write_results(void) {
    for (Data *each = data; each < data + data_count; each++) {
        if (!each->image) continue;
        barrier(commands, each->image, each->aspect, VK_IMAGE_LAYOUT_GENERAL);
        vkCmdCopyImageToBuffer(commands, each->image, VK_IMAGE_LAYOUT_GENERAL, each->buffer, each->levels, each->copies);
    }
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    for (Data *each = data; each < data + data_count; each++) {
        FILE *out = fopen(strcat(each->name, ".out"), "wb");
        if (!out || fwrite(each->bytes, 1, each->size, out) != each->size || fclose(out)) fail(each->name);
    }
}

int main(void) {
    create_device();
    VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    for (int index = 0; index <= COLORS; index++) references[index] = (VkAttachmentReference){VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};

    char word[16], name[NAME];
    while (scanf("%15s %120s", word, name) == 2) {
        if (!strcmp(word, "shader")) stages[stage_count++ % 2] = stage(number(), name);
        else if (!strcmp(word, "size")) width = number(), height = number();
        else if (!strcmp(word, "levels")) last_level = number();
        else if (!strcmp(word, "buffer")) add_buffer(name);
        else if (!strcmp(word, "image")) add_image(name);
        else if (!strcmp(word, "sampler")) add_sampler(read_place(), VK_NULL_HANDLE, 1);
        else if (!strcmp(word, "push")) push = load(name);
        else if (!strcmp(word, "vertices")) add_vertices(name);
        else if (!strcmp(word, "target")) add_target(name);
        else if (!strcmp(word, "run")) run();
        else fail(word);
    }
    write_results();
    return 0;
}
