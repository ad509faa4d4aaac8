/* Instructions that copy: mov, with its packing and unpacking, selp and slct. */
#include "sim/isa/lanewise.h"

RARE_HANDLER(move_vector)
{
    u32 count = operands->mode & V2 ? 2 : 4, width = ptx_type_bits(mode_type(operands->mode));

    RARE_LOOP (lane) {
        u64 values[4];
        for (u32 i = 0; i < count; i++)
            values[i] = read_bits(operand(lanes, operands, count + i), lane, width);
        for (u32 i = 0; i < count; i++)
            write_bits(lanes, operand(lanes, operands, i), lane, width, values[i]);
    }
}

// clang-format off
UNARY(FAST, move32, u32, a)
UNARY(FAST, move64, u64, a)

OP2(FAST, pack_2x8,  u32, u32, u32,           (a & 0xff) | b << 8)
OP2(FAST, pack_2x16, u32, u32, u32,           (a & 0xffff) | b << 16)
OP2(FAST, pack_2x32, u64, u32, u32,           a | (u64)b << 32)
OP4(RARE, pack_4x8,  u32, u8, u8, u8, u8,     a | b << 8 | c << 16 | (u32)e << 24)
OP4(RARE, pack_4x16, u64, u16, u16, u16, u16, a | (u64)b << 16 | (u64)c << 32 | (u64)e << 48)

UNPACK(unpack_2x8,  u8,  u32, 2)
UNPACK(unpack_2x16, u16, u32, 2)
UNPACK(unpack_2x32, u32, u64, 2)
UNPACK(unpack_4x8,  u8,  u32, 4)
UNPACK(unpack_4x16, u16, u64, 4)

OP3(FAST, selp32,     u32, u32, u32, u32, c ? a : b)
OP3(FAST, selp64,     u64, u64, u64, u32, b ^ ((a ^ b) & -(u64)c))
OP3(RARE, slct32_s32, u32, u32, u32, s32, c >= 0 ? a : b)
OP3(RARE, slct64_s32, u64, u64, u64, s32, c >= 0 ? a : b)
OP3(RARE, slct32_f32, u32, u32, u32, f32, flush(c, mode) >= 0 ? a : b)
OP3(RARE, slct64_f32, u64, u64, u64, f32, flush(c, mode) >= 0 ? a : b)

#define NARROW (ANY16 | ANY32)

const Rule isa_move_rules[] = {
    {"mov",  NARROW | T(PRED), 0,      0,  0,   "t=t",           move32,      ISA_BITWISE},
    {"mov",  ANY64,            0,      0,  0,   "t=t",           move64,      ISA_BITWISE},
    {"mov",  T(B16),           0,      0,  0,   "t={bb}",        pack_2x8,    ISA_BITWISE},
    {"mov",  T(B32),           0,      0,  0,   "t={hh}",        pack_2x16,   ISA_BITWISE},
    {"mov",  T(B64),           0,      0,  0,   "t={uu}",        pack_2x32,   ISA_BITWISE},
    {"mov",  T(B32),           0,      0,  0,   "t={bbbb}",      pack_4x8,    ISA_BITWISE},
    {"mov",  T(B64),           0,      0,  0,   "t={hhhh}",      pack_4x16,   ISA_BITWISE},
    {"mov",  T(B16),           0,      0,  0,   "{bb}=t",        unpack_2x8,  ISA_BITWISE},
    {"mov",  T(B32),           0,      0,  0,   "{hh}=t",        unpack_2x16, ISA_BITWISE},
    {"mov",  T(B64),           0,      0,  0,   "{uu}=t",        unpack_2x32, ISA_BITWISE},
    {"mov",  T(B32),           0,      0,  0,   "{bbbb}=t",      unpack_4x8,  ISA_BITWISE},
    {"mov",  T(B64),           0,      0,  0,   "{hhhh}=t",      unpack_4x16, ISA_BITWISE},
    {"mov",  NARROW | ANY64,   0,      V2, 0,   "{tt}={tt}",     move_vector, ISA_BITWISE},
    {"mov",  NARROW | ANY64,   0,      V4, 0,   "{tttt}={tttt}", move_vector, ISA_BITWISE},
    {"selp", NARROW,           0,      0,  0,   "t=ttp",         selp32,      ISA_BITWISE},
    {"selp", ANY64,            0,      0,  0,   "t=ttp",         selp64,      ISA_BITWISE},
    {"slct", NARROW,           T(S32), 0,  0,   "t=tts",         slct32_s32,  0},
    {"slct", ANY64,            T(S32), 0,  0,   "t=tts",         slct64_s32,  0},
    {"slct", NARROW,           T(F32), 0,  FTZ, "t=tts",         slct32_f32,  0},
    {"slct", ANY64,            T(F32), 0,  FTZ, "t=tts",         slct64_f32,  0},
    {0},
};
// clang-format on
