// Lays the tables out as a file. It goes through them twice: to measure, and then to fill one allocation.
#include "base/crc.h"
#include "base/error.h"
#include "base/memory.h"
#include "config/compiler/draft.h"
#include "config/compiler/platform.h"

typedef struct writer {
    gwi_compiler *compiler;
    gwi_strings names;
    unsigned char *file;                        // NULL while measuring
    uint64_t ends[GWI_SECTION_COUNT], data_end; // data: the rows and indexes, which come before the lists
    uint64_t lists_start;
} writer;

static uint64_t aligned(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static void put(writer *out, uint64_t *end, const void *bytes, size_t size)
{
    if (out->file && bytes && size)
        memcpy(out->file + *end, bytes, size);
    *end += size;
}

static gwi_span put_data(writer *out, const void *bytes, size_t size)
{
    out->data_end = aligned(out->data_end, GWI_FILE_ALIGNMENT);
    gwi_span span = {size ? (uint32_t)out->data_end : 0, (uint32_t)size};
    put(out, &out->data_end, bytes, size);
    return span;
}

static uint32_t name_of(writer *out, const char *name)
{
    return gwi_intern(out->compiler->build, &out->names, gwi_text(name ? name : ""));
}

// The key comes first, where the lookup expects it. Then the cells go from wide to narrow, and the null bits end the
// row.
static gwi_file_table lay_out_row(const gwi_build *build, const gwi_draft *table)
{
    gwi_file_table file = {0};
    const gwi_draft_column *key = table->indexes.items[GW_KEY_INDEX].columns[0];
    uint32_t size = key ? gwi_type_size(key->spec.type) : 0, null_bits = 0;
    for (uint32_t width = 8; width; width /= 2) {
        GWI_EACH (gwi_draft_column, column, table->columns) {
            if (column != key && gwi_is_shipped(build, column) &&
                gwi_cell_size(column->spec.type, column->spec.is_list) == width) {
                column->file.offset = (uint32_t)aligned(size, GWI_MIN(width, 4));
                size = column->file.offset + width;
            }
        }
    }
    GWI_EACH (gwi_draft_column, column, table->columns) {
        if (!gwi_is_shipped(build, column))
            continue;
        column->position = (uint16_t)file.column_count++;
        column->file.null_bit = column->spec.nullable ? size * 8 + null_bits++ : 0;
    }
    file.row_size = (uint32_t)aligned(GWI_MAX(size + (null_bits + 7) / 8, 1), size < 4 ? 1 : 4);
    return file;
}

GWI_INLINE void store(unsigned char *to, gw_type type, uint32_t size, uint64_t word)
{
    if (type == GW_TYPE_FLOAT)
        memcpy(to, &(float){(float)gwi_load_double(&word, 0)}, 4);
    else if (size == 4)
        memcpy(to, &word, 4);
    else
        memcpy(to, &word, size);
}

static void put_cells(writer *out, const gwi_draft *table, const gwi_draft_column *column, uint32_t rows,
                      size_t row_size)
{
    gw_type type = column->spec.type;
    uint32_t size = gwi_type_size(type);
    uint64_t *lists_end = &out->ends[GWI_LISTS], first_item = aligned(*lists_end, GWI_FILE_ALIGNMENT);
    *lists_end = first_item + column->items.count * size;
    if (!out->file)
        return;
    for (size_t i = 0; i < column->items.count; i++)
        store(out->file + first_item + i * size, type, size, column->items.items[i]);
    const gwi_file_column file = column->file;
    bool is_run = file.is_list || column->inner;
    for (size_t row = 0; row < table->row_count; row++) {
        unsigned char *cells = out->file + rows + row * row_size;
        uint64_t word = column->values[row];
        if (file.nullable && column->states[row] == GWI_NULL)
            cells[file.null_bit / 8] |= (unsigned char)(1 << file.null_bit % 8);
        else if (!is_run)
            store(cells + file.offset, type, size, word);
        else
            store(cells + file.offset, GW_TYPE_UINT64, 8,
                  word << 32 | (column->inner ? word >> 32 : first_item - out->lists_start + (word >> 32) * size));
    }
}

static void put_column(writer *out, gwi_draft_column *column)
{
    const gwi_type_spec *spec = &column->spec;
    gwi_file_column *file = &column->file;
    file->name = name_of(out, column->name);
    file->type = (uint8_t)spec->type;
    file->is_list = spec->is_list;
    file->nullable = spec->nullable;
    file->has_spellings = column->spellings != NULL;
    const gwi_draft *target = column->inner ? column->inner : column->target;
    file->target = target ? target->number + 1 : 0;
    file->enum_name = name_of(out, spec->enumeration.name);
    file->label_count = (uint32_t)spec->enumeration.labels.count;
    put(out, &out->ends[GWI_COLUMNS], file, sizeof *file);
    GWI_EACH (const gwi_label, label, spec->enumeration.labels)
        put(out, &out->ends[GWI_LABELS], &(gwi_file_label){name_of(out, label->name), label->number},
            sizeof(gwi_file_label));
}

// False if it has a column that stays out of the file.
static bool put_index(writer *out, const gwi_draft *table, const gwi_draft_index *index)
{
    gwi_file_index file = {.unique = index->unique, .column_count = (uint16_t)index->column_count};
    for (size_t i = 0; i < index->column_count; i++) {
        if (!gwi_is_shipped(out->compiler->build, index->columns[i]))
            return false;
        file.columns[i] = index->columns[i]->position;
    }
    file.name = name_of(out, index->name);
    put(out, &out->ends[GWI_INDEXES], &file, sizeof file);
    gwi_file_lookup lookup = {.seed = index->hash.seed};
    const gwi_hash *hash = &index->hash;
    lookup.pilots = put_data(out, hash->pilots, hash->pilots ? (size_t)2 << (64 - hash->bucket_shift) : 0);
    lookup.slots = put_data(out, hash->slot_count ? &hash->page_mask : &hash->first_id, hash->pilots ? 0 : 8);
    gwi_span slots = put_data(out, hash->slots, (size_t)4 * hash->slot_count);
    lookup.slots = (gwi_span){hash->pilots ? slots.offset : lookup.slots.offset, lookup.slots.size + slots.size};
    lookup.order = put_data(out, index->order, index->order ? (size_t)4 * table->row_count : 0);
    lookup.groups = put_data(out, index->groups.items, gwi_keys_repeat(table, index) ? 4 * index->groups.count : 0);
    put(out, &out->ends[GWI_LOOKUPS], &lookup, sizeof lookup);
    return true;
}

static void put_table(writer *out, const gwi_draft *table)
{
    const gwi_build *build = out->compiler->build;
    gwi_file_table file = lay_out_row(build, table);
    file.name = name_of(out, table->name);
    gwi_span rows = put_data(out, NULL, (size_t)file.row_size * table->row_count);
    put(out, &out->ends[GWI_ROW_SPANS], &rows, sizeof rows);
    GWI_EACH (gwi_draft_column, column, table->columns) {
        if (gwi_is_shipped(build, column)) {
            put_column(out, column);
            put_cells(out, table, column, rows.offset, file.row_size);
            gwi_span spellings = put_data(out, column->spellings, column->spellings ? (size_t)4 * table->row_count : 0);
            put(out, &out->ends[GWI_SPELLINGS], &spellings, sizeof spellings);
        }
    }
    GWI_EACH (const gwi_draft_index, index, table->indexes)
        file.index_count += put_index(out, table, index);
    put(out, &out->ends[GWI_TABLES], &file, sizeof file);
}

static bool is_in_file(const gwi_build *build, const gwi_draft *table)
{
    return !table->owner || gwi_is_shipped(build, table->owner_column);
}

static void put_all(writer *out)
{
    gwi_compiler *compiler = out->compiler;
    GWI_EACH (gwi_draft *, table, compiler->all)
        if (is_in_file(compiler->build, *table))
            put_table(out, *table);
    put(out, &out->ends[GWI_NAMES], out->names.text.items, out->names.text.count);
    put(out, &out->ends[GWI_STRINGS], compiler->strings.text.items, compiler->strings.text.count);
}

// Turns the measured sizes into places. Returns the size of the file.
static uint64_t place_sections(writer *out, gwi_file_header *header)
{
    uint64_t end = sizeof *header, data_size = out->data_end;
    for (int section = 0; section < GWI_SECTION_COUNT; section++) {
        if (section == GWI_LISTS) {
            out->data_end = end;
            out->lists_start = end = aligned(end + data_size, GWI_FILE_ALIGNMENT);
        }
        uint64_t size = out->ends[section];
        header->sections[section] = (gwi_span){(uint32_t)end, (uint32_t)size};
        out->ends[section] = end;
        end = aligned(end + size, GWI_FILE_ALIGNMENT);
    }
    return end;
}

gw_config *gwi_write_config(gwi_compiler *compiler, gw_error *error)
{
    gwi_build *build = compiler->build;
    writer out = {.compiler = compiler};
    gwi_file_header header = {.version = GWI_FILE_VERSION};
    uint32_t count = 0;
    GWI_EACH (gwi_draft *, table, compiler->all)
        (*table)->number = is_in_file(build, *table) ? count++ : 0;
    gwi_intern(build, &compiler->strings, gwi_text(""));
    put_all(&out);
    header.size = place_sections(&out, &header);
    if (header.size > GWI_MAX_FILE_BYTES) {
        gwi_error(build, (gwi_place){0}, "the tables are over the limit of 2 GiB for one file");
        return NULL;
    }
    size_t size = (size_t)header.size;
    out.file = build->out_of_memory ? NULL : gwi_allocate_pages(&build->desc.allocator, size);
    if (out.file) {
        memset(out.file, 0, size);
        put_all(&out);
    }
    if (!out.file || build->out_of_memory) {
        gwi_release(&build->desc.allocator, out.file, size);
        build->out_of_memory = true;
        return NULL;
    }
    memcpy(header.magic, GWI_FILE_MAGIC, sizeof header.magic);
    header.schema_hash = gwi_hash_schema(&header, out.file);
    memcpy(out.file, &header, sizeof header);
    header.checksum = gwi_crc32(0, out.file + GWI_CHECKSUM_START, size - GWI_CHECKSUM_START);
    memcpy(out.file, &header, sizeof header);
    return gw_config_create(
        &(gw_config_desc){
            .bytes = out.file, .size = size, .adopt = true, .skip_checksum = true, .allocator = build->desc.allocator},
        error);
}
