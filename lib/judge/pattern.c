/* The patterns by which suites name instructions; see executed() in suite.h. */
#include "base/text.h"
#include "judge/trial.h"

#include <string.h>

/* Whether a dotted mnemonic has this word after its opcode; "shared" finds "shared::cta" too. */
static bool has_word(const char *mnemonic, const char *word)
{
    size_t length = strlen(word);
    for (const char *dot = mnemonic; (dot = strchr(dot, '.')); dot++)
        if (strncmp(dot + 1, word, length) == 0 && strchr(".:", dot[1 + length]))
            return true;
    return false;
}

static bool reads_special(const PtxInstruction *instruction, const char *name)
{
    size_t length = strlen(name);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        if (operand->kind == PTX_SPECIAL && strncmp(operand->name, name, length) == 0 &&
            strchr(".", operand->name[length]))
            return true;
    }
    return false;
}

static bool is_from_cub(const PtxInstruction *instruction, const char *word)
{
    for (const PtxLocation *at = instruction->location; at; at = at->inlined_at)
        if (at->in_library && strstr(at->file, "/cub/") && strstr(strrchr(at->file, '/'), word))
            return true;
    return false;
}

static bool matches_one(const char *pattern, const SimSite *site, PtxSpace space)
{
    static const char *const spaces[] = {"", "global", "shared", "const", "local", "param"};
    const PtxInstruction *instruction = site->instruction;
    if (g_str_has_prefix(pattern, "asm ")) {
        if (!(site->flags & SITE_INLINE_PTX))
            return false;
        pattern += strlen("asm ");
        space = PTX_GENERIC; /* it is what the learner wrote that counts */
    }
    if (g_str_has_prefix(pattern, "cub:") && strchr(pattern, ' ')) {
        pattern += strlen("cub:");
        g_autofree char *word = g_strndup(pattern, strcspn(pattern, " "));
        if (!is_from_cub(instruction, word))
            return false;
        pattern += strlen(word) + 1;
    }
    /* A special register comes last, and may have a dot of its own. */
    const char *special = strchr(pattern, '%');
    if (special && !reads_special(instruction, special))
        return false;
    g_autofree char *dotted = g_strndup(pattern, strcspn(pattern, "%"));
    g_auto(GStrv) words = g_strsplit(dotted, ".", -1);
    if (!words[0])
        return special != NULL;
    if (!g_str_equal(words[0], "*") && !g_str_equal(words[0], instruction->opcode))
        return false;
    for (char **word = words + 1; *word; word++)
        if (**word && !has_word(instruction->mnemonic, *word) && !g_str_equal(*word, spaces[space]))
            return false;
    return true;
}

bool pattern_matches(const char *pattern, const SimSite *site, PtxSpace space)
{
    g_auto(GStrv) choices = g_strsplit(pattern, "|", -1);
    for (char **choice = choices; *choice; choice++)
        if (matches_one(g_strstrip(*choice), site, space))
            return true;
    return false;
}

const char *pattern_in_words(const char *pattern)
{
    g_autofree char *any = text_replace(pattern, "asm \\*(?!\\.)", "inline PTX");
    g_autofree char *special = text_replace(any, "(\\*|mov)\\.%", "%");
    g_autofree char *inline_ptx = text_replace(special, "asm ", "inline ");
    g_autofree char *cub = text_replace(inline_ptx, "cub:(\\w+)(?: \\*)?", "CUB's \\1");
    g_autofree char *clusters = text_replace(cub, "\\bmapa\\b", "map_shared_rank");
    return trial_keep(text_replace(clusters, "\\|", " or "));
}
