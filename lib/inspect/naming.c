/* The simulator knows files, objects and instructions; a learner knows them by other names. */
#include "inspect/naming.h"

#include "base/text.h"
#include "sim/observer.h"

enum { MAX_LINE_LENGTH = 200, MAX_SIGNATURE_LINES = 8 };

/* An exercise is compiled from copies, so its files are found again by their names. */
static char *find_file(const Naming *naming, const char *file)
{
    if (!naming->exercise)
        return g_strdup(file);
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *stub_name = g_path_get_basename(naming->exercise->file);
    if (g_str_equal(name, stub_name))
        return g_strdup(naming->judged_file);
    g_autofree char *beside = g_path_get_dirname(naming->judged_file);
    const char *folders[] = {naming->exercise->folder, beside};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_strdup(file);
}

char *name_file(const Naming *naming, const char *file)
{
    g_autofree char *path = find_file(naming, file ? file : "(no source)");
    g_autofree char *name = g_path_get_basename(path);
    return g_utf8_make_valid(name, -1);
}

char *name_source_line(const Naming *naming, SourceLine line)
{
    if (!line.file || !line.line)
        return NULL;
    g_autofree char *path = find_file(naming, line.file);
    g_autofree char *text = finding_read_line((SourceLine){path, line.line}, NULL);
    return text ? g_utf8_make_valid(text, (gssize)strnlen(text, MAX_LINE_LENGTH)) : NULL;
}

static void shorten_names(GString *text, const PtxFunction *function, const PtxOperand *operand)
{
    const PtxVariable *variable = operand->variable;
    if (operand->kind == PTX_VARIABLE && variable->space == PTX_PARAM &&
        g_str_has_prefix(variable->source_name, function->name) &&
        variable->source_name[strlen(function->name)] == '_')
        g_string_replace(text, variable->name, variable->source_name + strlen(function->name) + 1,
                         1);
    else if (operand->kind == PTX_VARIABLE)
        g_string_replace(text, variable->name, variable->source_name, 1);
    else if (operand->kind == PTX_FUNCTION)
        g_string_replace(text, operand->name, operand->function->source_name, 1);
    for (uint32_t i = 0; i < operand->item_count; i++)
        shorten_names(text, function, &operand->items[i]);
}

char *name_instruction(const SimSite *site)
{
    const PtxInstruction *instruction = site->instruction;
    g_autoptr(GString) text = g_string_new(instruction->text);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        shorten_names(text, site->function, &instruction->operands[i]);
    return g_utf8_make_valid(text->str, (gssize)MIN(text->len, 2 * MAX_LINE_LENGTH));
}

char *name_index(SimDim index, SimDim extent)
{
    if (extent.z > 1)
        return g_strdup_printf("(%u,%u,%u)", index.x, index.y, index.z);
    if (extent.y > 1)
        return g_strdup_printf("(%u,%u)", index.x, index.y);
    return g_strdup_printf("%u", index.x);
}

static const JudgedBuffer *buffer_of(const JudgedRun *run, const SimObject *object)
{
    for (size_t i = 0; i < run->buffer_count; i++) {
        const SimObject *own = run->buffers[i].object;
        if (own && own->space == object->space && own->id == object->id)
            return &run->buffers[i];
    }
    return NULL;
}

/* Optimised PTX does not name parameters, so this reads the kernel's declaration. */
static char *declared_name(const Naming *naming, uint32_t index)
{
    SourceLine line = sim_kernel_site(naming->launch->kernel, 0)->line;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < MAX_SIGNATURE_LINES && !strchr(text->str, '{'); i++, line.line++) {
        g_autofree char *source = name_source_line(naming, line);
        g_string_append_printf(text, "%s\n", source ? source : "");
    }
    g_autofree char *code = text_replace(text->str, "//.*|/\\*.*?\\*/|\\[.*?\\]", "");
    g_auto(GStrv) pieces = g_regex_split_simple("\\(([^()]*)\\)\\s*\\{", code, 0, 0);
    if (g_strv_length(pieces) < 3)
        return NULL;
    g_auto(GStrv) declarations = g_strsplit(pieces[1], ",", -1);
    if (g_strv_length(declarations) != sim_kernel_function(naming->launch->kernel)->param_count)
        return NULL;
    char *name = text_replace(declarations[index], "(?s)^.*[\\s*](\\w+)\\s*$", "\\1");
    if (g_regex_match_simple("^\\w+$", name, 0, 0))
        return name;
    g_free(name);
    return NULL;
}

/* The name of the first parameter that points to the object's start, or NULL. */
static char *parameter_name(const Naming *naming, const SimObject *object)
{
    const SimLaunch *launch = naming->launch;
    const PtxFunction *function = launch ? sim_kernel_function(launch->kernel) : NULL;
    for (uint32_t i = 0; function && i < function->param_count; i++) {
        const PtxVariable *param = function->params[i];
        const char *value =
            (const char *)launch->params + sim_kernel_param_offset(launch->kernel, i);
        if (param->is_array || param->size != sizeof object->address ||
            memcmp(value, &object->address, param->size) != 0)
            continue;
        char *name = param->source_name == param->name ? declared_name(naming, i)
                                                       : g_strdup(param->source_name);
        return name ? name : g_strdup_printf("param_%u", i);
    }
    return NULL;
}

/* An allocation goes by the parameter that it was passed in. Otherwise "'tile'" becomes "tile", and
 * "the allocation of x.cu:12" becomes "(allocation of x.cu:12)". */
static char *array_name(const Naming *naming, const SimObject *object)
{
    const char *phrase = object->name;
    const char *quote = strchr(phrase, '\'');
    char *name = parameter_name(naming, object);
    if (!name && quote && quote != strrchr(phrase, '\''))
        return g_strndup(quote + 1, strcspn(quote + 1, "'"));
    return name ? name
                : g_strdup_printf("(%s)", phrase + (g_str_has_prefix(phrase, "the ") ? 4 : 0));
}

ArrayShape name_array(const Naming *naming, const SimObject *object, const SimSite *site)
{
    const JudgedBuffer *buffer = buffer_of(naming->run, object);
    ArrayShape array = {.rank = 1, .element_size = 1};
    if (buffer) {
        memcpy(array.extents, buffer->extents, sizeof array.extents);
        array.rank = buffer->rank;
        array.element_size = buffer->element_size;
    } else {
        uint32_t bits = site ? ptx_type_bits(site->instruction->types[0]) : 8;
        array.element_size = bits ? (bits + 7) / 8 : sizeof(float);
        array.extents[0] = (object->size + array.element_size - 1) / array.element_size;
    }
    g_autofree char *name = buffer ? g_strdup(buffer->name) : array_name(naming, object);
    g_autofree char *valid = g_utf8_make_valid(name, (gssize)strnlen(name, sizeof array.name - 4));
    g_strlcpy(array.name, valid, sizeof array.name);
    return array;
}

char *name_element(const ArrayShape *array, size_t offset)
{
    size_t index = offset / array->element_size;
    GString *text = g_string_new(NULL);
    for (size_t i = array->rank; i-- > 0;) {
        size_t extent = MAX(array->extents[i], 1);
        g_autofree char *subscript = g_strdup_printf("[%zu]", i ? index % extent : index);
        g_string_prepend(text, subscript);
        index /= extent;
    }
    g_string_prepend(text, array->name);
    if (offset % array->element_size)
        g_string_append_printf(text, "+%zu", offset % array->element_size);
    return g_string_free(text, false);
}
