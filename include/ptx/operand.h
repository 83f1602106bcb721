/* Operands: what instructions, directives and initializers are made of. The module owns them. */
#ifndef PTX_OPERAND_H
#define PTX_OPERAND_H

#include <ptx/isa.h>

PTX_BEGIN_DECLS

typedef struct ptx_operand ptx_operand;
typedef struct ptx_symbol ptx_symbol;

/* Each kind, with the queries that describe it. */
typedef enum ptx_operand_kind {
    PTX_OPERAND_NONE = 0,
    PTX_OPERAND_NAME = 1,        /* %r1  %tid.x  table+8: symbol, index, selector, offset */
    PTX_OPERAND_ADDRESS = 2,     /* [%rd1+8]  [64]: symbol or NULL, index, offset */
    PTX_OPERAND_INTEGER = 3,     /* 42: bits. A constant expression is its value. */
    PTX_OPERAND_FLOAT32 = 4,     /* 0f3F800000: bits */
    PTX_OPERAND_FLOAT64 = 5,     /* 0d3FF0000000000000  1.0: bits */
    PTX_OPERAND_SINK = 6,        /* _ */
    PTX_OPERAND_VECTOR = 7,      /* {a, b}: items */
    PTX_OPERAND_LIST = 8,        /* (a, b): items */
    PTX_OPERAND_PAIR = 9,        /* d|p: two items */
    PTX_OPERAND_TUPLE = 10,      /* [texture, {x, y}]: items */
    PTX_OPERAND_ELEMENT = 11,    /* array[%r1+2]: two items, the array and the index */
    PTX_OPERAND_PACKED = 12,     /* {1, 2, 3} in an initializer: count, packed_kind, packed_bits */
    PTX_OPERAND_GENERIC = 13,    /* generic(table)+8: symbol, offset */
    PTX_OPERAND_MASK = 14,       /* 0xff(table): two items, the mask and what it applies to */
    PTX_OPERAND_FIELD = 15,      /* width = 4: two items, a keyword and its value */
    PTX_OPERAND_DIFFERENCE = 16, /* end-start: two items */
    PTX_OPERAND_STRING = 17,     /* "nounroll": string */
    PTX_OPERAND_KEYWORD = 18,    /* debug: keyword */
    PTX_OPERAND_TARGET = 19      /* sm_80: target */
} ptx_operand_kind;

typedef enum ptx_operand_flag {
    PTX_FLAG_NOT = 1,       /* !p */
    PTX_FLAG_MINUS = 2,     /* -a, of a name */
    PTX_FLAG_UNSIGNED = 4,  /* An integer whose type is .u64, not .s64. */
    PTX_FLAG_UNIFIED = 8,   /* [a].unified */
    PTX_FLAG_VIRTUAL = 16,  /* A target spelled compute_80. */
    PTX_FLAG_PLUS_ZERO = 64 /* [a+0], which unoptimized ptxas does not assemble as it does [a]. */
} ptx_operand_flag;

/* Words with a fixed meaning in .target and in the initializers of opaque variables. */
typedef enum ptx_keyword {
    PTX_KEYWORD_NONE = 0,
    PTX_KEYWORD_TEXMODE_UNIFIED = 1,
    PTX_KEYWORD_TEXMODE_INDEPENDENT = 2,
    PTX_KEYWORD_DEBUG = 3,
    PTX_KEYWORD_MAP_F64_TO_F32 = 4,
    PTX_KEYWORD_WIDTH = 5,
    PTX_KEYWORD_HEIGHT = 6,
    PTX_KEYWORD_DEPTH = 7,
    PTX_KEYWORD_CHANNEL_DATA_TYPE = 8,
    PTX_KEYWORD_CHANNEL_ORDER = 9,
    PTX_KEYWORD_NORMALIZED_COORDS = 10,
    PTX_KEYWORD_FORCE_UNNORMALIZED_COORDS = 11,
    PTX_KEYWORD_FILTER_MODE = 12,
    PTX_KEYWORD_ADDR_MODE_0 = 13,
    PTX_KEYWORD_ADDR_MODE_1 = 14,
    PTX_KEYWORD_ADDR_MODE_2 = 15,
    PTX_KEYWORD_ARRAY_SIZE = 16,
    PTX_KEYWORD_NUM_MIPMAP_LEVELS = 17,
    PTX_KEYWORD_NUM_SAMPLES = 18,
    PTX_KEYWORD_MEMORY_LAYOUT = 19,
    PTX_KEYWORD_NEAREST = 20,
    PTX_KEYWORD_LINEAR = 21,
    PTX_KEYWORD_WRAP = 22,
    PTX_KEYWORD_MIRROR = 23,
    PTX_KEYWORD_CLAMP_OGL = 24,
    PTX_KEYWORD_CLAMP_TO_EDGE = 25,
    PTX_KEYWORD_CLAMP_TO_BORDER = 26,
    /* The parts of a .metadata_section. */
    PTX_KEYWORD_METADATA_DOMAIN = 27,
    PTX_KEYWORD_METADATA = 28,
    PTX_KEYWORD_METADATA_INDEX = 29,
    PTX_KEYWORD_METADATA_LABEL = 30,
    PTX_KEYWORD_B8 = 31,
    PTX_KEYWORD_B16 = 32,
    PTX_KEYWORD_B32 = 33,
    PTX_KEYWORD_B64 = 34
} ptx_keyword;

/* The part of a register that a suffix picks. 0 is the whole. */
typedef uint32_t ptx_selector;
typedef enum ptx_selector_unit {
    PTX_SELECT_COMPONENT = 1, /* .x .y .z .w, or .r .g .b .a */
    PTX_SELECT_BYTES = 2,     /* .b0  .b3210 */
    PTX_SELECT_HALVES = 3     /* .h1  .h10 */
} ptx_selector_unit;

/* `count` digits, one to a hex digit: .b310 is PTX_SELECTOR(PTX_SELECT_BYTES, 3, 0x310). */
#define PTX_SELECTOR(unit, count, digits) ((ptx_selector)((unit) << 20 | (count) << 16 | (digits)))
#define PTX_SELECTOR_UNIT(selector) ((selector) >> 20)
#define PTX_SELECTOR_COUNT(selector) ((selector) >> 16 & 0xF)
#define PTX_SELECTOR_DIGITS(selector) ((selector)&0xFFFF)
#define PTX_SELECTOR_X PTX_SELECTOR(PTX_SELECT_COMPONENT, 1, 0)
#define PTX_SELECTOR_Y PTX_SELECTOR(PTX_SELECT_COMPONENT, 1, 1)
#define PTX_SELECTOR_Z PTX_SELECTOR(PTX_SELECT_COMPONENT, 1, 2)
#define PTX_SELECTOR_W PTX_SELECTOR(PTX_SELECT_COMPONENT, 1, 3)

PTX_API ptx_operand_kind ptx_operand_kind_of(const ptx_operand *operand);

/* Its ptx_operand_flag bits. */
PTX_API unsigned ptx_operand_flags(const ptx_operand *operand);

/* What it names. For %r7, declared as %r<9>, that is the range, and the index is 7. */
PTX_API const ptx_symbol *ptx_operand_symbol(const ptx_operand *operand);
PTX_API uint32_t ptx_operand_index(const ptx_operand *operand);
PTX_API ptx_selector ptx_operand_selector(const ptx_operand *operand);
PTX_API int64_t ptx_operand_offset(const ptx_operand *operand);

/* An integer in two's complement, or the exact IEEE bits of a float. */
PTX_API uint64_t ptx_operand_bits(const ptx_operand *operand);

/* The operands nested in it. A packed list has a count, but no items. */
PTX_API size_t ptx_operand_count(const ptx_operand *operand);
PTX_API const ptx_operand *ptx_operand_item(const ptx_operand *operand, size_t index);

/* The one kind of literal that a packed list holds, and the bits of each. */
PTX_API ptx_operand_kind ptx_operand_packed_kind(const ptx_operand *operand);
PTX_API uint64_t ptx_operand_packed_bits(const ptx_operand *operand, size_t index);

/* What stands between the quotes, NUL-terminated. PTX strings have no escapes. */
PTX_API const char *ptx_operand_string(const ptx_operand *operand);
PTX_API ptx_keyword ptx_operand_keyword(const ptx_operand *operand);
PTX_API ptx_target ptx_operand_target(const ptx_operand *operand);

/* The spelling of a keyword. Static. */
PTX_API const char *ptx_keyword_name(ptx_keyword keyword);

PTX_END_DECLS
#endif
