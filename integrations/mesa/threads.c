/* Builds one compute pipeline on each of several threads at once, and prints a hash of its assembly.
 * usage: threads SHADER.spv      (the shader has one storage buffer, at set 0 and binding 0) */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { THREADS = 8, ROUNDS = 4, TEXT_BYTES = 1 << 20 };

#define MAKE(Type, TAG, ...) (&(Type){.sType = VK_STRUCTURE_TYPE_##TAG, __VA_ARGS__})

static VkDevice device;
static VkPipelineLayout layout;
static VkShaderModule shader;

static void check(VkResult result)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "a Vulkan call gave %d\n", result);
        exit(EXIT_FAILURE);
    }
}

static void print_assembly_hash(VkPipeline pipeline)
{
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
        (void *)vkGetDeviceProcAddr(device, "vkGetPipelineExecutableInternalRepresentationsKHR");
    VkPipelineExecutableInternalRepresentationKHR texts[4];
    uint32_t count = 4, hash = 0;
    for (uint32_t i = 0; i < count; i++)
        texts[i] = *MAKE(VkPipelineExecutableInternalRepresentationKHR, PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR,
                         .dataSize = TEXT_BYTES, .pData = calloc(1, TEXT_BYTES));
    check(get(device, MAKE(VkPipelineExecutableInfoKHR, PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline), &count, texts));
    for (uint32_t i = 0; i < count; i++)
        for (const char *text = texts[i].pData; *text && strcmp(texts[i].name, "Assembly") == 0; text++)
            hash = 31 * hash + *text;
    printf("%08x\n", hash);
    for (uint32_t i = 0; i < 4; i++)
        free(texts[i].pData);
}

static void *build(void *unused)
{
    VkPipelineShaderStageCreateInfo stage = *MAKE(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = shader, .pName = "main");
    for (int round = 0; round < ROUNDS; round++) {
        VkPipeline pipeline;
        check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1,
                                       MAKE(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout,
                                            .flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR),
                                       NULL, &pipeline));
        print_assembly_hash(pipeline);
        vkDestroyPipeline(device, pipeline, NULL);
    }
    return unused;
}

int main(int argc, char **argv)
{
    static uint32_t words[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: %s SHADER.spv\n", argv[0]);
        return 2;
    }
    size_t size = fread(words, 1, sizeof words, file);
    fclose(file);

    VkInstance instance;
    VkPhysicalDevice gpu;
    uint32_t one = 1;
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkApplicationInfo *application = MAKE(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2);
    check(vkCreateInstance(MAKE(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL, &instance));
    check(vkEnumeratePhysicalDevices(instance, &one, &gpu));
    check(vkCreateDevice(gpu, MAKE(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension),
                         NULL, &device));

    VkDescriptorSetLayout set;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    check(vkCreateDescriptorSetLayout(device, MAKE(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding),
                                      NULL, &set));
    check(vkCreatePipelineLayout(device, MAKE(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set),
                                 NULL, &layout));
    check(vkCreateShaderModule(device, MAKE(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words), NULL, &shader));

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, build, NULL) != 0)
            return EXIT_FAILURE;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
