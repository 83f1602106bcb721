#include "model/operand.h"

#include <string.h>

static const char *const keyword_names[] = {
    [PTX_KEYWORD_TEXMODE_UNIFIED] = "texmode_unified",
    [PTX_KEYWORD_TEXMODE_INDEPENDENT] = "texmode_independent",
    [PTX_KEYWORD_DEBUG] = "debug",
    [PTX_KEYWORD_MAP_F64_TO_F32] = "map_f64_to_f32",
    [PTX_KEYWORD_WIDTH] = "width",
    [PTX_KEYWORD_HEIGHT] = "height",
    [PTX_KEYWORD_DEPTH] = "depth",
    [PTX_KEYWORD_CHANNEL_DATA_TYPE] = "channel_data_type",
    [PTX_KEYWORD_CHANNEL_ORDER] = "channel_order",
    [PTX_KEYWORD_NORMALIZED_COORDS] = "normalized_coords",
    [PTX_KEYWORD_FORCE_UNNORMALIZED_COORDS] = "force_unnormalized_coords",
    [PTX_KEYWORD_FILTER_MODE] = "filter_mode",
    [PTX_KEYWORD_ADDR_MODE_0] = "addr_mode_0",
    [PTX_KEYWORD_ADDR_MODE_1] = "addr_mode_1",
    [PTX_KEYWORD_ADDR_MODE_2] = "addr_mode_2",
    [PTX_KEYWORD_ARRAY_SIZE] = "array_size",
    [PTX_KEYWORD_NUM_MIPMAP_LEVELS] = "num_mipmap_levels",
    [PTX_KEYWORD_NUM_SAMPLES] = "num_samples",
    [PTX_KEYWORD_MEMORY_LAYOUT] = "memory_layout",
    [PTX_KEYWORD_NEAREST] = "nearest",
    [PTX_KEYWORD_LINEAR] = "linear",
    [PTX_KEYWORD_WRAP] = "wrap",
    [PTX_KEYWORD_MIRROR] = "mirror",
    [PTX_KEYWORD_CLAMP_OGL] = "clamp_ogl",
    [PTX_KEYWORD_CLAMP_TO_EDGE] = "clamp_to_edge",
    [PTX_KEYWORD_CLAMP_TO_BORDER] = "clamp_to_border",
    [PTX_KEYWORD_METADATA_DOMAIN] = ".metadata_domain",
    [PTX_KEYWORD_METADATA] = ".metadata",
    [PTX_KEYWORD_METADATA_INDEX] = ".metadata_index",
    [PTX_KEYWORD_METADATA_LABEL] = ".metadata_label",
    [PTX_KEYWORD_B8] = ".b8",
    [PTX_KEYWORD_B16] = ".b16",
    [PTX_KEYWORD_B32] = ".b32",
    [PTX_KEYWORD_B64] = ".b64",
};

const char *ptx_keyword_name(ptx_keyword keyword) {
    return (size_t)keyword < PTXI_COUNT(keyword_names) ? keyword_names[keyword] : NULL;
}

ptx_keyword ptxi_find_keyword(const char *text, size_t length) {
    for (size_t i = 1; i < PTXI_COUNT(keyword_names); i++)
        if (strlen(keyword_names[i]) == length && memcmp(keyword_names[i], text, length) == 0)
            return (ptx_keyword)i;
    return PTX_KEYWORD_NONE;
}

ptx_operand_kind ptx_operand_kind_of(const ptx_operand *operand) {
    return operand ? (ptx_operand_kind)operand->kind : PTX_OPERAND_NONE;
}

static bool is(const ptx_operand *operand, ptx_operand_kind kind) {
    return operand && operand->kind == kind;
}

unsigned ptx_operand_flags(const ptx_operand *operand) {
    if (!operand || !(operand->flags & PTXI_FLAG_DETAIL))
        return operand ? operand->flags : 0;
    bool adds_zero =
        ptx_operand_symbol(operand) && operand->detail->has_offset && !operand->detail->bits;
    return (operand->flags & ~(unsigned)PTXI_FLAG_DETAIL) | (adds_zero ? PTX_FLAG_PLUS_ZERO : 0);
}

const ptx_symbol *ptx_operand_symbol(const ptx_operand *operand) {
    return operand && ptxi_has_symbol(operand) ? ptxi_symbol_of(operand) : NULL;
}

uint32_t ptx_operand_index(const ptx_operand *operand) {
    return operand && ptxi_has_symbol(operand) ? operand->index : 0;
}

ptx_selector ptx_operand_selector(const ptx_operand *operand) {
    return operand && ptxi_has_symbol(operand) ? ptxi_selector_of(operand) : 0;
}

int64_t ptx_operand_offset(const ptx_operand *operand) {
    return operand && ptxi_has_symbol(operand) ? ptxi_offset_of(operand) : 0;
}

uint64_t ptx_operand_bits(const ptx_operand *operand) {
    return operand && ptxi_is_literal(operand) ? ptxi_bits_of(operand) : 0;
}

size_t ptx_operand_count(const ptx_operand *operand) {
    return operand && (ptxi_has_items(operand) || is(operand, PTX_OPERAND_PACKED)) ? operand->count
                                                                                   : 0;
}

const ptx_operand *ptx_operand_item(const ptx_operand *operand, size_t index) {
    return operand && ptxi_has_items(operand) && index < operand->count ? &operand->items[index]
                                                                        : NULL;
}

ptx_operand_kind ptx_operand_packed_kind(const ptx_operand *operand) {
    return is(operand, PTX_OPERAND_PACKED) ? (ptx_operand_kind)operand->packed->kind
                                           : PTX_OPERAND_NONE;
}

uint64_t ptx_operand_packed_bits(const ptx_operand *operand, size_t index) {
    if (!is(operand, PTX_OPERAND_PACKED) || index >= operand->count)
        return 0;
    return ptxi_load_packed(operand->packed->bytes, operand->packed->width, index);
}

const char *ptx_operand_string(const ptx_operand *operand) {
    return is(operand, PTX_OPERAND_STRING) ? operand->string : NULL;
}

ptx_keyword ptx_operand_keyword(const ptx_operand *operand) {
    return is(operand, PTX_OPERAND_KEYWORD) ? (ptx_keyword)operand->bits : PTX_KEYWORD_NONE;
}

ptx_target ptx_operand_target(const ptx_operand *operand) {
    return is(operand, PTX_OPERAND_TARGET) ? (ptx_target)operand->bits : PTX_TARGET_NONE;
}
