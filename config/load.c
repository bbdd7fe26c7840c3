// Checks a file's schema and turns it into tables. The checksum proves nothing here: anyone can compute one.
#include "base/error.h"
#include "base/memory.h"
#include "config/reader.h"

typedef struct loader {
    gw_config *config;
    gwi_span unread[GWI_SECTION_COUNT];
    gwi_column *next_column;
    gwi_index *next_index;
    uint32_t all_tables, next_inner;
    bool is_outline;
} loader;

static bool is_inside(const gwi_file_header *header, gwi_span span)
{
    return span.offset % GWI_FILE_ALIGNMENT == 0 && (uint64_t)span.offset + span.size <= header->size;
}

static bool has_sound_sections(const gwi_file_header *header, const unsigned char *file, bool is_outline)
{
    for (int section = 0; section < (is_outline ? GWI_NAMES + 1 : GWI_SECTION_COUNT); section++) {
        gwi_span span = header->sections[section];
        bool is_text = section == GWI_NAMES || section == GWI_STRINGS;
        if (!is_inside(header, span) || (is_text && (span.size == 0 || file[span.offset + span.size - 1])))
            return false;
    }
    return gwi_hash_schema(header, file) == header->schema_hash;
}

static bool read_record(loader *load, gwi_section section, void *record, uint32_t size)
{
    gwi_span *unread = &load->unread[section];
    if (load->is_outline && section > GWI_NAMES)
        return memset(record, 0, size);
    if (unread->size < size)
        return false;
    memcpy(record, load->config->file + unread->offset, size);
    *unread = (gwi_span){unread->offset + size, unread->size - size};
    return true;
}

static bool is_name(const loader *load, uint32_t name)
{
    return name < load->config->header.sections[GWI_NAMES].size;
}

// Inner tables follow the others, in the order of their columns, so each has one owner and none holds itself.
static bool claim_inner_table(loader *load, const gw_table *owner, uint32_t number)
{
    gw_config *config = load->config;
    if (!load->next_inner)
        config->table_count = load->next_inner = number;
    if (number != load->next_inner++ || number >= load->all_tables || config->tables[number] <= owner)
        return false;
    config->inner[load->next_column - config->columns] = config->tables[number];
    config->tables[number]->depth = owner->depth + 1;
    return owner->depth <= GWI_MAX_DEPTH;
}

static bool load_column(loader *load, const gw_table *table)
{
    gw_config *config = load->config;
    gwi_file_column file;
    if (!read_record(load, GWI_COLUMNS, &file, sizeof file) || !is_name(load, file.name) ||
        !is_name(load, file.enum_name) || file.type == GW_TYPE_NULL || file.type > GW_TYPE_ANY ||
        (uint64_t)file.offset + gwi_cell_size(file.type, file.is_list) > table->head.row_size ||
        file.null_bit / 8 >= table->head.row_size || file.target > load->all_tables ||
        (gwi_is_nested(file.type) && !claim_inner_table(load, table, file.target - 1)))
        return false;
    gw_type single = file.is_list || gwi_is_nested(file.type) ? GW_TYPE_NULL : file.type;
    gwi_span spellings;
    if (!read_record(load, GWI_SPELLINGS, &spellings, sizeof spellings) || !is_inside(&config->header, spellings) ||
        spellings.size / 4 != (file.has_spellings ? table->head.row_count : 0))
        return false;
    *(gwi_cell_place *)gwi_place_in(table, (int)(load->next_column - table->columns)) = (gwi_cell_place){
        .offset = file.offset,
        .null_byte = file.nullable ? file.null_bit / 8 : file.offset,
        .null_mask = (uint8_t)(file.nullable ? 1 << file.null_bit % 8 : 0),
        .type = (uint8_t)single,
        .plain = file.offset + gwi_plain_mark(file.nullable ? GW_TYPE_NULL : single),
    };
    *load->next_column++ = (gwi_column){file, config->file + load->unread[GWI_LABELS].offset,
                                        file.has_spellings ? config->file + spellings.offset : NULL};
    for (uint32_t i = 0; i < file.label_count; i++) {
        gwi_file_label label;
        if (!read_record(load, GWI_LABELS, &label, sizeof label) || !is_name(load, label.name))
            return false;
    }
    return true;
}

static bool load_hash(const unsigned char *file, const gwi_file_lookup *lookup, gwi_hash *hash)
{
    *hash = (gwi_hash){lookup->seed, file + lookup->pilots.offset, file + lookup->slots.offset, .bucket_shift = 64,
                       .slot_count = lookup->slots.size / 4};
    uint32_t buckets = lookup->pilots.size / 2;
    if (buckets == 0 && hash->slot_count >= 2) {
        hash->page_mask = hash->first_id = gwi_load_uint64(hash->slots, 0);
        hash->pilots = NULL;
        hash->slots += 8;
        buckets = hash->slot_count -= 2;
        if (buckets == 0)
            return hash->seed > 0 && hash->seed <= GWI_MAX_SPACING;
    }
    for (; buckets > 1; buckets /= 2)
        hash->bucket_shift--;
    return hash->bucket_shift < 64 && hash->slot_count > 0;
}

static bool load_lookup(loader *load, const gw_table *table, gwi_index *index)
{
    const gwi_file_header *header = &load->config->header;
    const unsigned char *file = load->config->file;
    gwi_file_lookup lookup;
    if (!read_record(load, GWI_LOOKUPS, &lookup, sizeof lookup) || !is_inside(header, lookup.pilots) ||
        !is_inside(header, lookup.slots) || !is_inside(header, lookup.order) || !is_inside(header, lookup.groups) ||
        !load_hash(file, &lookup, &index->hash) ||
        (lookup.order.size && lookup.order.size / 4 != table->head.row_count))
        return false;
    index->order = lookup.order.size ? file + lookup.order.offset : NULL;
    index->groups = lookup.groups.size >= 4 ? file + lookup.groups.offset : NULL;
    index->group_count = index->groups ? lookup.groups.size / 4 - 1 : 0;
    return true;
}

static uint64_t mask_of(gw_type type)
{
    return UINT64_MAX >> (64 - 8 * gwi_type_size(type));
}

static void note_integers(const gw_table *table, gwi_index *index)
{
    for (size_t i = 0; i < index->file.column_count; i++) {
        const gwi_cell_place *place = gwi_place_in(table, index->file.columns[i]);
        if (i == GWI_COUNT(index->integers) || !gwi_is_whole(place->type) || place->null_mask)
            return;
        uint64_t mask = mask_of(place->type);
        index->integers[i] = (gwi_integer_cell){place->offset, gwi_is_unsigned(place->type) ? 0 : ~(mask >> 1), mask};
    }
    index->integer_count = index->file.column_count;
}

static const gw_row *first_of_group(const gw_table *table, const gwi_index *index, uint32_t group)
{
    uint32_t position = group < index->group_count ? gwi_load_uint32(index->groups, (size_t)group * 4) : UINT32_MAX;
    return position < table->head.row_count ? gwi_row_at(table, index->order, position) : NULL;
}

static gwi_grouping grouping_of(const gw_table *table, const gwi_index *index)
{
    static const unsigned char zeros[4];
    gwi_grouping grouping = {.order = index->order, .hash = {.pilots = zeros, .slots = zeros, .bucket_shift = 63}};
    const gw_row *first = first_of_group(table, index, 0), *last = first_of_group(table, index, index->group_count - 1);
    if (index->file.column_count != 1 || !gwi_is_whole(gwi_place_in(table, index->file.columns[0])->type) || !first ||
        !last || !index->hash.pilots)
        return grouping;
    grouping.hash = index->hash;
    const gwi_cell_place *place = gwi_place_in(table, index->file.columns[0]);
    uint32_t empty = gwi_is_null(place, first), count = index->group_count - empty; // the empty cells come first
    first = first_of_group(table, index, empty);
    if (!first)
        return grouping;
    grouping.groups = index->groups + (size_t)empty * 4;
    grouping.first_key = (uint64_t)gwi_load_whole(place->type, first, place->offset);
    if ((uint64_t)gwi_load_whole(place->type, last, place->offset) - grouping.first_key == count - 1)
        grouping.consecutive_groups = count;
    grouping.hashed_groups = empty ? 0 : count; // an empty cell would pass for a 0
    grouping.key_offset = place->offset;
    grouping.key_mask = mask_of(place->type);
    return grouping;
}

static bool load_index(loader *load, const gw_table *table)
{
    gwi_file_index file;
    if (!read_record(load, GWI_INDEXES, &file, sizeof file) || !is_name(load, file.name) ||
        file.column_count > GW_MAX_INDEX_COLUMNS)
        return false;
    gwi_index *index = load->next_index++;
    *index = (gwi_index){.file = file};
    for (int i = 0; i < file.column_count; i++)
        if (file.columns[i] >= table->head.column_count || gwi_place_in(table, file.columns[i])->type == GW_TYPE_NULL)
            return false;
    note_integers(table, index);
    if (!load->is_outline && !load_lookup(load, table, index))
        return false;
    load->config->groupings[index - load->config->indexes] = grouping_of(table, index);
    return true;
}

// The factor that turns n * spacing into n * 2^16, and any other number below 2^32 into at least 2^64 / spacing.
static uint64_t invert_spacing(uint64_t spacing)
{
    uint64_t power = spacing & (~spacing + 1), odd = spacing / power, inverse = odd;
    while (inverse * odd != 1) // each round doubles the bits that are right
        inverse *= 2 - inverse * odd;
    inverse *= GWI_MAX_SPACING / power;
    // Of the factors that suit an even spacing, take one that sends half of it far away too.
    return power > 1 && !(inverse * (spacing / 2) >> 63) ? inverse + UINT64_MAX / power + 1 : inverse;
}

static void prepare_find(gw_table *table)
{
    const gwi_index *key = &table->indexes[GW_KEY_INDEX];
    gwi_table_head *head = &table->head;
    const gw_row *first = table->head.row_count ? gwi_row_at(table, key->order, 0) : NULL;
    const gw_row *last = first ? gwi_row_at(table, key->order, table->head.row_count - 1) : NULL;
    const gwi_cell_place *place = key->file.column_count == 1 ? gwi_place_in(table, key->file.columns[0]) : NULL;
    if (!last || !place || !gwi_is_whole(place->type) || place->offset != 0)
        return;
    head->key_mask = mask_of(place->type);
    head->first_key = (uint64_t)gwi_load_whole(place->type, first, 0);
    uint64_t keys = (uint64_t)gwi_load_whole(place->type, last, 0) - head->first_key + 1;
    if (!key->order && keys == head->row_count) {
        head->consecutive_keys = keys;
    } else if (key->hash.pilots) {
        head->hash = key->hash;
    } else if (key->hash.slot_count) {
        head->pages = key->hash;
        head->paged_keys = keys;
    } else if (keys == key->hash.seed * (head->row_count - 1) + 1 && keys <= UINT32_MAX) { // a lookup relies on both
        head->spacing_inverse = invert_spacing(key->hash.seed);
        head->spaced_keys = keys;
    }
}

static bool load_table(loader *load, gw_table *table)
{
    gw_config *config = load->config;
    gwi_file_table file;
    gwi_span rows;
    if (!read_record(load, GWI_TABLES, &file, sizeof file) || !read_record(load, GWI_ROW_SPANS, &rows, sizeof rows) ||
        !is_name(load, file.name) || file.row_size == 0 || file.row_size > GWI_PLAIN_OFFSETS || file.index_count == 0 ||
        rows.size % file.row_size || (uint64_t)rows.offset + rows.size + 8 > config->header.size)
        return false;
    gwi_span strings = config->header.sections[GWI_STRINGS];
    *table = (gw_table){
        .head = {.rows = config->file + rows.offset,
                 .rows_size = rows.size,
                 .row_size = file.row_size,
                 .inner = config->inner + (load->next_column - config->columns),
                 .strings = (const char *)config->file + strings.offset,
                 .strings_size = strings.size,
                 .column_count = file.column_count,
                 .groupings = config->groupings + (load->next_index - config->indexes),
                 .row_count = rows.size / file.row_size,
                 .index_count = file.index_count},
        .config = config,
        .name = config->names + file.name,
        .columns = load->next_column,
        .indexes = load->next_index,
        .depth = table->depth,
    };
    for (uint32_t i = 0; i < file.column_count; i++)
        if (!load_column(load, table))
            return false;
    for (uint32_t i = 0; i < file.index_count; i++)
        if (!load_index(load, table))
            return false;
    prepare_find(table);
    return true;
}

// Lists the tables by number. A reference may name no inner table.
static bool number_tables(const loader *load)
{
    gw_config *config = load->config;
    for (const gwi_column *column = config->columns; column < load->next_column; column++)
        if (!gwi_is_nested(column->file.type) && column->file.target > config->table_count)
            return false;
    for (uint32_t i = 0; i < config->table_count; i++)
        config->numbered[i] = config->tables[i];
    return !load->next_inner || load->next_inner == load->all_tables;
}

static gw_config *allocate_config(const gwi_file_header *header, const gw_allocator *allocator)
{
    uint64_t tables = header->sections[GWI_TABLES].size / sizeof(gwi_file_table);
    uint64_t indexes = header->sections[GWI_INDEXES].size / sizeof(gwi_file_index);
    uint64_t columns = header->sections[GWI_COLUMNS].size / sizeof(gwi_file_column);
    uint64_t size = sizeof(gw_config) + tables * (sizeof(gw_table) + 2 * sizeof(void *)) +
                    indexes * (sizeof(gwi_index) + sizeof(gwi_grouping)) +
                    columns * (sizeof(gwi_column) + sizeof(void *) + sizeof(gwi_cell_place));
    gw_config *config = size > GWI_MAX_FILE_BYTES ? NULL : gwi_create(allocator, (size_t)size, NULL);
    if (!config)
        return NULL;
    *config = (gw_config){.owners = 1, .allocator = *allocator, .own_size = (size_t)size, .header = *header};
    config->table_count = (uint32_t)tables;
    config->indexes =
        (gwi_index *)((char *)(config + 1) + tables * sizeof(gw_table) + columns * sizeof(gwi_cell_place));
    config->groupings = (gwi_grouping *)(config->indexes + indexes);
    config->columns = (gwi_column *)(config->groupings + indexes);
    config->numbered = (const gw_table **)(config->columns + columns);
    config->inner = config->numbered + tables;
    config->tables = (gw_table **)(config->inner + columns);
    return config;
}

// The tables follow the config, each after room for its places. False if they claim more columns than there are.
static bool place_tables(gw_config *config)
{
    gwi_cell_place *next = (gwi_cell_place *)(config + 1);
    uint32_t columns_left = config->header.sections[GWI_COLUMNS].size / sizeof(gwi_file_column);
    const unsigned char *record = config->file + config->header.sections[GWI_TABLES].offset;
    for (uint32_t i = 0; i < config->table_count; i++, record += sizeof(gwi_file_table)) {
        uint32_t columns = gwi_load_uint32(record, offsetof(gwi_file_table, column_count));
        if (columns > columns_left)
            return false;
        columns_left -= columns;
        config->tables[i] = (gw_table *)(next + columns);
        next = (gwi_cell_place *)(config->tables[i] + 1);
    }
    return true;
}

static gw_status load_config(const unsigned char *file, const gwi_file_header *header, bool is_outline,
                             const gw_allocator *allocator, gw_config **result, gw_error *error)
{
    if (!has_sound_sections(header, file, is_outline))
        return GWI_FAIL(error, GW_ERROR_CORRUPT, "the %s is damaged", is_outline ? "outline" : "schema of the tables");
    gw_config *config = allocate_config(header, allocator);
    if (!config)
        return GWI_FAIL_MEMORY(error);
    config->file = file;
    config->numbered_for = header->schema_hash;
    config->names = (const char *)file + header->sections[GWI_NAMES].offset;
    loader load = {config, .next_column = config->columns, .next_index = config->indexes,
                   .all_tables = config->table_count, .is_outline = is_outline};
    memcpy(load.unread, header->sections, sizeof load.unread);
    uint32_t loaded = 0;
    bool placed = place_tables(config);
    while (placed && loaded < load.all_tables && load_table(&load, config->tables[loaded]))
        loaded++;
    if (loaded < load.all_tables || !number_tables(&load)) {
        gw_config_close(config);
        return GWI_FAIL(error, GW_ERROR_CORRUPT, "the description of table %u is damaged", (unsigned)loaded);
    }
    *result = config;
    return GW_OK;
}

gw_status gwi_config_load(const unsigned char *file, const gw_allocator *allocator, gw_config **result, gw_error *error)
{
    gwi_file_header header;
    memcpy(&header, file, sizeof header);
    return load_config(file, &header, false, allocator, result, error);
}

gw_status gwi_config_load_outline(const unsigned char *outline, size_t size, const gw_allocator *allocator,
                                  gw_config **result, gw_error *error)
{
    gwi_file_header header = {0};
    memcpy(&header, outline, GWI_MIN(size, offsetof(gwi_file_header, sections[GWI_NAMES + 1])));
    header.size = size;
    return load_config(outline, &header, true, allocator, result, error);
}
