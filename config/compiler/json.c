// JSON sources. Jansson parses one row at a time, so that a row has a line number and a file needs no tree.
#include "config/compiler/json_text.h"
#include "config/compiler/scalar.h"
#include "config/compiler/sheet.h"

enum {
    MAX_ROW_BYTES = 16 * GWI_MAX_CELL_BYTES,
    MAX_ROW_PARTS = 1 << 18,
};

// Stands for the column of the rows' names until the others are known. It is not UTF-8, so no member has this name.
#define NAME_COLUMN "\xff"

#define TWICE "is in the row twice; names match in any letter case"

// What one reading of a file leaves for the next.
typedef struct findings {
    const gwi_sheet *earlier; // the next table as it was read before, which knows the objects to keep whole
    size_t count;             // of such objects, found in this reading
    bool is_repeat;           // so the warnings are given
} findings;

typedef struct reader {
    gwi_source *source;
    findings *found;
    gw_text unread;
    size_t size;
    uint32_t line, rows;
    uint32_t gap_line; // of a null or an empty row just before this row, or 0
    gwi_record record;
    gwi_chars path;     // of the value inside its row, as in "stats.attack"
    gwi_sheet *members; // the table whose rows are the members of the outer object
    size_t outer_size;  // of the path's first name, if that is an object's
    size_t clash;       // where in the path, from 1, a name differs only in case from another; or 0
    bool has_keyed_tables, has_keyed_lists;
    bool has_telling_names;              // in the object being read, a row's name differs from its id
    uint32_t last_rows[GWI_MAX_COLUMNS]; // which row, from 1, last had a value in each column
} reader;

static gwi_place here(const reader *json)
{
    return (gwi_place){json->source->path, .line = json->line};
}

static void advance(reader *json, size_t count)
{
    const char *end = json->unread.data + count;
    for (const char *at = json->unread.data; (at = memchr(at, '\n', (size_t)(end - at))) != NULL; at++)
        json->line++;
    json->unread = gwi_text_after(json->unread, count);
}

static char peek(reader *json)
{
    advance(json, strspn(json->unread.data, " \t\r\n"));
    return *json->unread.data;
}

static bool skip(reader *json, char c)
{
    if (peek(json) != c)
        return false;
    advance(json, 1);
    return true;
}

static bool expected(reader *json, const char *what)
{
    gw_text rest = json->unread;
    return gwi_error(json->source->build, here(json), "expected %s, not %s", what,
                     rest.size ? gwi_quote(gwi_text_take_until(&rest, "\r\n")).text : "the end of the file");
}

static bool check_extent(reader *json)
{
    gwi_build *build = json->source->build;
    gwi_json_extent extent = gwi_measure_json(json->unread.data);
    if (extent.size > MAX_ROW_BYTES)
        return gwi_error(build, here(json), "a row is over the limit of 16 MiB, or is not closed");
    if (extent.parts > MAX_ROW_PARTS || extent.commas > GWI_MAX_CELL_BYTES)
        return gwi_error(build, here(json),
                         "a row is over the limit of %d values or of %d members, objects and arrays, or is not closed",
                         GWI_MAX_CELL_BYTES, MAX_ROW_PARTS);
    return true;
}

static bool refuse_depth(gwi_source *source, gwi_place place)
{
    return gwi_error(source->build, place, "values nest deeper than the limit of %d", GWI_MAX_DEPTH);
}

static json_t *parse_value(reader *json)
{
    enum {
        SMALL = 2 * MAX_ROW_PARTS, // so many bytes are under every limit, and most rows need no measuring
        FLAGS = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES,
    };
    peek(json);
    gw_text text = json->unread;
    json_error_t error;
    json_t *value = json_loadb(text.data, GWI_MIN(text.size, SMALL), FLAGS, &error);
    if (error.position > SMALL - 8) { // it may have been cut, even inside a character
        json_decref(value);
        if (!check_extent(json))
            return NULL;
        value = json_loadb(text.data, text.size, FLAGS, &error);
    }
    advance(json, GWI_MIN((size_t)GWI_MAX(error.position, 0), text.size));
    if (value)
        return value;
    if (json_error_code(&error) == json_error_stack_overflow)
        refuse_depth(json->source, here(json));
    else
        gwi_error(json->source->build, here(json), "this is not valid JSON: %s%s", error.text,
                  json_error_code(&error) == json_error_numeric_overflow ? "; put it in quotes" : "");
    return NULL;
}

static bool refuse_value(reader *json, const char *problem)
{
    return gwi_error(json->source->build, json->record.place, "%s %s",
                     gwi_quote((gw_text){json->path.items, json->path.count}).text, problem);
}

static bool store_scalar(gwi_source *source, gwi_place place, const json_t *value, gwi_cell *cell)
{
    char buffer[GW_VALUE_TEXT_BYTES];
    gw_value scalar = gw_key_string(json_is_null(value) ? "" : json_string_value(value));
    gwi_cell_kind kind = json_is_null(value) ? GWI_CELL_EMPTY : GWI_CELL_TEXT;
    if (json_is_number(value)) {
        kind = GWI_CELL_NUMBER;
        scalar = json_is_real(value) ? gw_key_float(json_real_value(value)) : gw_key_int(json_integer_value(value));
    } else if (json_is_boolean(value)) {
        kind = GWI_CELL_BOOL;
        scalar = (gw_value){GW_TYPE_BOOL, .integer = json_is_true(value)};
    }
    return gwi_store_text(source, place, kind, gwi_text(gw_value_format(&scalar, buffer)), cell);
}

// Makes the node's cell. Its parts get its spot.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_DEPTH
static bool store_value(gwi_source *source, gwi_place place, json_t *value, int depth, gwi_node *node)
{
    if (!json_is_object(value) && !json_is_array(value))
        return store_scalar(source, place, value, &node->cell);
    if (depth > GWI_MAX_DEPTH)
        return refuse_depth(source, place);
    size_t start = source->open_nodes.count;
    void *member = json_object_iter(value);
    for (size_t i = 0; member || i < json_array_size(value); i++, member = json_object_iter_next(value, member)) {
        gwi_node part = {.spot = node->spot};
        if ((member && !gwi_name_node(source, place, gwi_text(json_object_iter_key(member)), &part)) ||
            !store_value(source, place, member ? json_object_iter_value(member) : json_array_get(value, i), depth + 1,
                         &part) ||
            !GWI_PUSH(source->build, &source->open_nodes, part))
            return false;
    }
    return gwi_close_nodes(source, start, json_is_array(value) ? GWI_CELL_LIST : GWI_CELL_OBJECT, &node->cell);
}

bool gwi_read_json_cell(gwi_sheet *sheet, gwi_node *node)
{
    gw_text text = gwi_cell_text(sheet, node->cell);
    json_t *value = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, NULL);
    bool read = value && store_value(sheet->source, gwi_place_of(sheet, NULL, 0), value, 1, node);
    json_decref(value);
    return read;
}

// Names match in any letter case, and a record would make a list of two values for one column.
static bool claim_column(reader *json, gw_text path, int depth)
{
    uint32_t *last_row = &json->last_rows[json->record.last_column];
    bool is_free = *last_row <= json->rows;
    *last_row = json->rows + 1;
    const char *name = depth > 2 ? json->record.sheet->names.items[json->record.last_column] : "";
    if (*name && memcmp(name, path.data, path.size) != 0) { // it is also empty once memory has run out
        size_t clash = is_free ? gwi_differing_symbol(name, path) : 1;
        while (!is_free && name[clash - 1] == path.data[clash - 1])
            clash++;
        json->clash = json->outer_size && clash > json->outer_size ? clash : 0;
    }
    return is_free || json->clash ||
           refuse_value(json, json->record.sheet == json->members ? TWICE
                                  "; to read the whole file as one row, give --merge TABLE=FILE"
                                                                  : TWICE);
}

// For an object that has proved unfit for dotted columns.
static bool keep_whole(reader *json, gwi_sheet *sheet, gw_text path)
{
    gwi_build *build = json->source->build;
    if (gwi_is_kept_whole(sheet, path))
        return true;
    json->found->count++;
    return gwi_add_name(build, &sheet->whole_names, gwi_keep(build, path), 0);
}

// After a failure inside an object of the row, whose names may be data, as in {"sword": 1, "bow": 2, ...}.
static bool advise_on_width(reader *json)
{
    return json->record.sheet->names.count == GWI_MAX_COLUMNS &&
           refuse_value(json, "makes a column of each of its names; give it a map's type or any in the schema");
}

// NOLINTBEGIN(misc-no-recursion): no deeper than GWI_MAX_DEPTH
static bool add_member(reader *json, const char *name, json_t *value, int depth);

static bool add_members(reader *json, json_t *object, int depth)
{
    if (depth == 2)
        json->outer_size = json->path.count;
    for (void *at = json_object_iter(object); at && !json->clash; at = json_object_iter_next(object, at))
        if (!add_member(json, json_object_iter_key(at), json_object_iter_value(at), depth + 1))
            return depth == 2 && advise_on_width(json);
    if (json->clash <= json->path.count) // there is none, or it is in the name of an object further out
        return true;
    json->clash = 0;
    return keep_whole(json, json->record.sheet, (gw_text){json->path.items, json->path.count});
}

static bool add_member(reader *json, const char *name, json_t *value, int depth)
{
    gwi_build *build = json->source->build;
    if (depth > GWI_MAX_DEPTH)
        return refuse_depth(json->source, here(json));
    size_t size = json->path.count;
    bool added = (!size || GWI_PUSH(build, &json->path, '.')) && gwi_append(build, &json->path, name, strlen(name));
    gw_text path = {json->path.items, json->path.count};
    if (json_is_object(value) && (depth == 1 || !gwi_is_kept_whole(json->record.sheet, path))) {
        added = added && add_members(json, value, depth);
    } else {
        gwi_node node = {.spot = {json->record.row.line}};
        added = added && store_value(json->source, json->record.place, value, depth, &node) &&
                gwi_record_add_cell(&json->record, path, node.cell) && claim_column(json, path, depth);
    }
    json->path.count = size;
    return added;
}
// NOLINTEND(misc-no-recursion)

static const json_t *id_of(json_t *row)
{
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
        if (gwi_compare_names(json_object_iter_key(at), "id") == 0)
            return json_object_iter_value(at);
    return NULL;
}

static bool add_row_name(reader *json, const char *name, const json_t *id)
{
    int64_t number;
    json->has_telling_names |= json_is_string(id)
                                   ? strcmp(name, json_string_value(id)) != 0
                                   : !json_is_integer(id) || !gwi_scan_plain_integer(gwi_text(name), &number) ||
                                         number != json_integer_value(id);
    return gwi_record_add(&json->record, gwi_text(NAME_COLUMN), GWI_CELL_UNTYPED, gwi_text(name));
}

// The names of rows that have an id become the column "key", unless they only repeat the ids.
static void settle_row_names(reader *json, gwi_sheet *sheet)
{
    size_t column = gwi_number_named(&sheet->name_numbers, gwi_text(NAME_COLUMN));
    const char *name = "key";
    while (gwi_number_named(&sheet->name_numbers, gwi_text(name)) != SIZE_MAX && !json->source->build->out_of_memory)
        name = gwi_join(json->source->build, name, "_", "");
    if (column != SIZE_MAX)
        sheet->names.items[column] = json->has_telling_names ? name : NULL;
    json->has_telling_names = false;
}

// `name` is the one that the row has in an outer object, or NULL.
static bool read_row(reader *json, gwi_sheet *sheet, const char *name)
{
    if (peek(json) == 'n' && !name && strncmp(json->unread.data, "null", 4) == 0) { // a gap, where ids are positions
        advance(json, 4);
        json->gap_line = json->gap_line ? json->gap_line : json->line;
        return true;
    }
    if (peek(json) != '{' && !name)
        return expected(json, "a row, which is an object in { }");
    gwi_record_begin(&json->record, sheet, json->line);
    json_t *row = parse_value(json);
    sheet->has_loose_values |= json_is_array(row);
    if (json->gap_line && !name && row && !id_of(row) && !json->found->is_repeat)
        gwi_warn(json->source->build, (gwi_place){json->source->path, .line = json->gap_line},
                 "a null or an empty row is left out, so those after it, which have no id, move up");
    size_t kept = sheet->rows.count;
    const json_t *id = name ? id_of(row) : NULL;
    bool read = row &&
                (!name || id || gwi_record_add(&json->record, gwi_text("id"), GWI_CELL_UNTYPED, gwi_text(name))) &&
                add_member(json, json_is_object(row) ? "" : "value", row, 1) && (!id || add_row_name(json, name, id)) &&
                gwi_record_end(&json->record);
    json->gap_line = sheet->rows.count == kept ? json->record.row.line : 0;
    json_decref(row);
    if (++json->rows % 4096 == 0)
        gwi_progress(json->source->build, "reading", json->source->path, json->size - json->unread.size, json->size);
    return read;
}

static gwi_sheet *add_sheet(reader *json, const char *name)
{
    gwi_sheet *sheet = gwi_add_sheet(json->source, name);
    if (!sheet)
        return NULL;
    sheet->has_records = true;
    const gwi_sheet *earlier = json->found->earlier;
    if (earlier) {
        sheet->whole_names = earlier->whole_names;
        sheet->knows_whole_names = earlier->knows_whole_names;
        json->found->earlier = earlier->next;
    }
    return sheet;
}

// In an array of plain values or of lists, each is a row whose id is its position.
static bool read_array(reader *json, gwi_sheet *sheet)
{
    bool is_numbered = !gwi_has_json_rows(json->unread.data);
    if (!sheet || !skip(json, '[') || skip(json, ']'))
        return sheet != NULL;
    int64_t position = 0;
    do {
        char buffer[GW_VALUE_TEXT_BYTES];
        gw_value id = gw_key_int(position++);
        if (!read_row(json, sheet, is_numbered ? gw_value_format(&id, buffer) : NULL))
            return false;
    } while (skip(json, ','));
    if (is_numbered)
        settle_row_names(json, sheet);
    json->gap_line = 0;
    return skip(json, ']') || expected(json, "a comma or ]");
}

static bool read_members(reader *json, gwi_sheet *sheet, bool (*read)(reader *json, gwi_sheet *sheet, const char *name))
{
    do {
        if (peek(json) != '"')
            return expected(json, "a name in quotes");
        json_t *name = parse_value(json);
        bool is_read =
            name && (skip(json, ':') || expected(json, "a colon")) && read(json, sheet, json_string_value(name));
        json_decref(name);
        if (!is_read)
            return false;
    } while (skip(json, ','));
    return skip(json, '}') || expected(json, "a comma or }");
}

// An array of rows is a table of that name, and so may an object of rows be. Anything else is a row with that id.
static bool read_outer_member(reader *json, gwi_sheet *sheet, const char *name)
{
    if (peek(json) == '[' && !json->has_keyed_lists && gwi_has_json_rows(json->unread.data))
        return read_array(json, add_sheet(json, gwi_keep(json->source->build, gwi_text(name))));
    if (json->has_keyed_tables && skip(json, '{')) {
        sheet = add_sheet(json, gwi_keep(json->source->build, gwi_text(name)));
        if (!sheet || !read_members(json, sheet, read_row))
            return false;
        settle_row_names(json, sheet);
        return true;
    }
    if (!json->members)
        json->members = add_sheet(json, NULL);
    return json->members && read_row(json, json->members, name);
}

static bool read_object(reader *json)
{
    json->has_keyed_tables = gwi_has_keyed_tables(json->source->build, json->unread.data - 1);
    json->has_keyed_lists = gwi_has_keyed_lists(json->unread.data - 1);
    if (skip(json, '}'))
        return add_sheet(json, NULL) != NULL;
    if (!read_members(json, NULL, read_outer_member))
        return false;
    if (json->members)
        settle_row_names(json, json->members);
    if (json->members && json->members->has_loose_values && !json->found->is_repeat)
        gwi_note(
            json->source->build, (gwi_place){.file = json->source->path},
            "each member is taken for a table or a row; to read the whole file as one row, give --merge TABLE=FILE");
    if (json->members && json->source->sheet_count > 1) {
        json->members->name = gwi_free_sheet_name(json->source, "other");
        json->members->is_aside = true;
    }
    return true;
}

static bool read_document(reader *json)
{
    bool is_one_row = peek(json) == '{' && json->source->merged_name && gwi_is_json_record(json->unread.data);
    gwi_sheet *lone = is_one_row ? add_sheet(json, NULL) : NULL;
    bool read = is_one_row          ? lone && read_row(json, lone, json->source->stem)
                : peek(json) == '[' ? read_array(json, add_sheet(json, NULL))
                : skip(json, '{')   ? read_object(json)
                                    : expected(json, "[ or {");
    if (lone)
        settle_row_names(json, lone);
    return read && (!peek(json) || expected(json, "the end of the file (one with a row on each line ends in .jsonl)"));
}

static bool read_lines(reader *json)
{
    gwi_sheet *sheet = add_sheet(json, NULL);
    while (sheet && peek(json))
        if (!read_row(json, sheet, NULL))
            return false;
    return sheet != NULL;
}

// A member that is one object in some rows and a list of them in others would have its values in two places.
static void find_split_members(reader *json, gwi_sheet *sheet)
{
    bool is_checked[GWI_MAX_COLUMNS] = {0};
    GWI_EACH (const char *, name, sheet->names)
        for (gw_text path;
             *name && (path = gwi_next_split_member(sheet, &sheet->name_numbers, *name, is_checked)).data;)
            keep_whole(json, sheet, path);
}

static void forget_sheets(gwi_source *source)
{
    for (gwi_sheet *sheet = source->sheets; sheet; sheet = sheet->next) {
        gwi_drop(source->build, sheet->cells.items);
        gwi_drop(source->build, sheet->rows.items);
    }
    source->sheets = source->last_sheet = NULL;
    source->sheet_count = source->cell_count = source->gap_count = 0;
    source->text.count = source->nodes.count = 0;
}

// Objects become dotted columns as they come, so the file is read again if some have proved unfit for that.
static bool read_file(gwi_source *source, gwi_chars *bytes, bool (*read)(reader *json))
{
    if (!gwi_decode(source->build, source->path, source->settings.encoding, bytes))
        return false;
    source->is_json = true;
    gwi_blank_json_comments(bytes->items);
    for (findings found = {0};;) {
        reader json = {source, &found, {bytes->items, bytes->count}, bytes->count, .line = 1};
        if (!read(&json))
            return false;
        for (gwi_sheet *sheet = source->sheets; sheet; sheet = sheet->next)
            find_split_members(&json, sheet);
        if (!found.count || source->build->out_of_memory)
            return !found.count;
        found = (findings){source->sheets, .is_repeat = true};
        forget_sheets(source);
    }
}

bool gwi_read_json(gwi_source *source, gwi_chars *bytes)
{
    return read_file(source, bytes, read_document);
}

bool gwi_read_json_lines(gwi_source *source, gwi_chars *bytes)
{
    return read_file(source, bytes, read_lines);
}
