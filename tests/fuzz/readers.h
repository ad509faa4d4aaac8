/* Feeds any bytes to the PTX and fat binary readers, and aborts if what they accept breaks a
 * promise of ptx.h on which the simulator relies. */
#ifndef WARPSCHOOL_TESTS_READERS_H
#define WARPSCHOOL_TESTS_READERS_H

#include "ptx/fatbin.h"

#include <string.h>

static void check_operand(const PtxFunction *function, const PtxOperand *operand)
{
    if (operand->kind == PTX_REGISTER)
        g_assert(operand->index < function->register_count);
    if (operand->kind == PTX_LABEL)
        g_assert(operand->index <= function->instruction_count && operand->offset == 0);
    if (operand->kind == PTX_VARIABLE)
        g_assert(strlen(operand->variable->name) > 0);
    if (operand->kind == PTX_SPECIAL || operand->kind == PTX_FUNCTION)
        g_assert(strlen(operand->name) > 0);
    if (operand->kind == PTX_ADDRESS)
        g_assert(operand->item_count > 0);
    for (uint32_t i = 0; i < operand->item_count; i++)
        check_operand(function, &operand->items[i]);
}

static void check_variable(const PtxVariable *variable)
{
    g_assert(variable->source_name && variable->align > 0);
    for (uint32_t i = 0; i < variable->relocation_count; i++) {
        const PtxRelocation *relocation = &variable->relocations[i];
        g_assert(relocation->at + (relocation->byte < 0 ? 8 : 1) <= variable->size);
    }
}

static void check_function(const PtxFunction *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        g_assert(!strchr(instruction->text, '\n'));
        g_assert(!instruction->location || instruction->location->file);
        if (instruction->guard)
            check_operand(function, instruction->guard);
        for (uint32_t j = 0; j < instruction->operand_count; j++)
            check_operand(function, &instruction->operands[j]);
    }
    for (uint32_t i = 0; i < function->variable_count; i++)
        check_variable(function->variables[i]);
    for (uint32_t i = 0; i < function->stack_variable_count; i++) {
        const PtxStackVariable *slot = &function->stack_variables[i];
        g_assert(slot->size > 0 && slot->offset + slot->size <= slot->depot->size);
    }
}

/* These return whether the bytes were accepted. */
static inline bool read_as_ptx(const void *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    PtxModule *module = ptx_parse(bytes, size, NULL, &error);
    g_assert(!module != !error);
    for (uint32_t i = 0; module && i < module->function_count; i++)
        check_function(module->functions[i]);
    for (uint32_t i = 0; module && i < module->variable_count; i++)
        check_variable(module->variables[i]);
    ptx_module_free(module);
    return !error;
}

static inline bool read_as_fatbin(const void *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = fatbin_read_ptx(bytes, size, &error);
    g_assert(!entries != !error);
    const FatbinPtx *ptx = entries ? fatbin_choose_ptx(entries, 80) : NULL;
    g_assert(!ptx || strlen(ptx->text) == ptx->length);
    return !error;
}

#endif
