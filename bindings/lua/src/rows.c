// Rows and their cells. All rows of a table share a metatable, which keeps the table and so the file alive.
#include "structs.h"
#include "tables.h"

#include <limits.h>

enum {
    ROWS_IN_A_PAGE = 1024, // Lua rehashes a table all at once, which for 200,000 rows would take a millisecond
    MOST_NAMES_ON_STACK = 100,
};

typedef struct row_object {
    const gw_row *row;
} row_object;

// A finalizer can still reach a table that was collected, so this comes after the last allocation.
static const gw_table *opened(lua_State *L, const gwl_table *self)
{
    if (!self->object.pointer)
        luaL_error(L, "the table was destroyed");
    return self->table;
}

static void push_value(lua_State *L, const gw_value *value)
{
    if (value->type == GW_TYPE_NULL)
        lua_pushnil(L);
    else if (value->type == GW_TYPE_BOOL)
        lua_pushboolean(L, value->integer != 0);
    else if (value->type == GW_TYPE_STRING || value->type == GW_TYPE_ENUM)
        lua_pushstring(L, value->text);
    else if (value->type == GW_TYPE_FLOAT || value->type == GW_TYPE_DOUBLE)
        lua_pushnumber(L, value->real);
    else
        gwl_push_integer(L, (uint64_t)value->integer, value->type != GW_TYPE_UINT64);
}

static void check_read(lua_State *L, gw_status status)
{
    if (status != GW_OK)
        luaL_error(L, "cannot read a cell: %s", gw_status_text(status));
}

static void push_list(lua_State *L, const gwl_table *self, const gw_list *list)
{
    lua_createtable(L, (int)list->count, 0);
    for (uint32_t i = 0; i < list->count && opened(L, self); i++) {
        gw_value item;
        check_read(L, gw_list_value(list, i, &item));
        push_value(L, &item);
        lua_rawseti(L, -2, (int)i + 1);
    }
}

// Pushes the row that the node names, or nil; or returns false if it is no reference.
static bool push_named_row(lua_State *L, const gw_node *node, int siblings)
{
    const gw_table *target = NULL;
    const gw_row *row = NULL;
    gw_status status = gw_node_follow(node, &target, &row);
    if (status == GW_ERROR_TYPE)
        return false;
    check_read(L, status == GW_ERROR_NULL || status == GW_ERROR_NO_ROW ? GW_OK : status);
    lua_pushlightuserdata(L, (void *)target);
    lua_rawget(L, siblings);
    gwl_push_row(L, lua_gettop(L), row);
    lua_replace(L, -2);
    return true;
}

// A nil would end an array, so it has gamewire.null for an empty item, and false for a reference to no row.
static void fill_hole(lua_State *L, const gw_node *item)
{
    lua_pop(L, 1);
    if (item->value.type == GW_TYPE_NULL)
        lua_pushlightuserdata(L, NULL);
    else
        lua_pushboolean(L, false);
}

// Pushes a copy in plain tables. Unless `siblings` is 0, each reference gives way to the row that it names.
// NOLINTNEXTLINE(misc-no-recursion): the library limits how deep values nest
static void push_node(lua_State *L, const gwl_table *self, const gw_node *node, int siblings)
{
    bool is_list = node->value.type == GW_TYPE_LIST;
    if (node->value.type < GW_TYPE_STRUCT) {
        if (!opened(L, self) || !siblings || !push_named_row(L, node, siblings))
            push_value(L, &node->value);
        return;
    }
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_createtable(L, is_list ? (int)node->count : 0, is_list ? 0 : (int)node->count);
    for (uint32_t i = 0; i < node->count && opened(L, self); i++) {
        gw_node part;
        check_read(L, gw_node_at(node, i, &part));
        part.key.integer += is_list;
        push_value(L, &part.key);
        push_node(L, self, &part, siblings);
        if (is_list && lua_isnil(L, -1))
            fill_hole(L, &part);
        lua_rawset(L, -3);
    }
}

static void push_tree(lua_State *L, const gwl_table *self, const gw_table *table, const gw_row *row, int column,
                      int siblings)
{
    gw_node node;
    opened(L, self);
    check_read(L, gw_table_node(table, row, column, &node));
    push_node(L, self, &node, siblings);
}

static void push_cell(lua_State *L, const gwl_table *self, const gw_table *table, const gw_row *row, int column);

// The commonest nested cell, read as rows, and with the members' names made once for the whole list.
// NOLINTNEXTLINE(misc-no-recursion)
static void push_structs(lua_State *L, const gwl_table *self, const gw_rows *rows)
{
    int count = gw_table_column_count(rows->table), list = lua_gettop(L) + 1;
    luaL_checkstack(L, count + LUA_MINSTACK, NULL);
    lua_createtable(L, (int)rows->count, 0);
    gw_column_info info;
    for (int i = 0; opened(L, self) && gw_table_column_info(rows->table, i, &info) == GW_OK; i++)
        lua_pushstring(L, info.name);
    for (uint32_t position = 0; position < rows->count && opened(L, self); position++) {
        const gw_row *row = gw_rows_at(rows, position);
        lua_createtable(L, 0, count);
        for (int i = 0; i < count; i++) {
            lua_pushvalue(L, list + 1 + i);
            push_cell(L, self, rows->table, row, i);
            lua_rawset(L, -3);
        }
        lua_rawseti(L, list, (int)position + 1);
    }
    lua_settop(L, list);
}

static bool get_structs(const gw_table *table, const gw_row *row, int column, gw_rows *rows)
{
    gw_column_info info;
    return gw_table_column_info(table, column, &info) == GW_OK && info.type == GW_TYPE_STRUCT && info.is_list &&
           gw_table_column_count(info.target) <= MOST_NAMES_ON_STACK &&
           gw_table_rows(table, row, column, rows) == GW_OK;
}

// `table` is that of `self`, or an inner one.
// NOLINTNEXTLINE(misc-no-recursion)
static void push_cell(lua_State *L, const gwl_table *self, const gw_table *table, const gw_row *row, int column)
{
    gw_value value;
    gw_list list;
    gw_rows rows;
    if (opened(L, self) && gw_table_value(table, row, column, &value) == GW_OK)
        push_value(L, &value);
    else if (gw_table_list(table, row, column, &list) == GW_OK)
        push_list(L, self, &list);
    else if (get_structs(table, row, column, &rows))
        push_structs(L, self, &rows);
    else
        push_tree(L, self, table, row, column, 0);
}

void gwl_push_cell(lua_State *L, const gwl_table *self, const gw_row *row, int column)
{
    push_cell(L, self, self->table, row, column);
}

// Takes the column's number from the top of the stack, or else finds it in another letter case.
static int column_number(lua_State *L, const gwl_table *self, int name_index)
{
    int column = (int)lua_tointeger(L, -1) - 1;
    if (column >= 0)
        return column;
    const char *name = gwl_check_text(L, name_index, "a column's name");
    column = gw_table_column(opened(L, self), name);
    if (column < 0)
        luaL_error(L, "table %s has no column '%s'", gw_table_name(self->table), name);
    return column;
}

// The metatable is hidden, so Lua calls these with rows alone. Their upvalues are the table and its columns.
static int row_index(lua_State *L)
{
    const gwl_table *self = lua_touserdata(L, lua_upvalueindex(1));
    const row_object *object = lua_touserdata(L, 1);
    lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(2));
    gwl_push_cell(L, self, object->row, column_number(L, self, 2));
    return 1;
}

// Its upvalues are the table, the row and the next column. An empty cell is left out, as nil is from a Lua table.
static int next_cell(lua_State *L)
{
    const gwl_table *self = lua_touserdata(L, lua_upvalueindex(1));
    const row_object *object = lua_touserdata(L, lua_upvalueindex(2));
    int column = (int)lua_tointeger(L, lua_upvalueindex(3));
    for (gw_column_info info; gw_table_column_info(opened(L, self), column, &info) == GW_OK; lua_pop(L, 2)) {
        lua_pushstring(L, info.name);
        gwl_push_cell(L, self, object->row, column++);
        lua_pushinteger(L, column);
        lua_replace(L, lua_upvalueindex(3));
        if (!lua_isnil(L, -1))
            return 2;
    }
    return 0;
}

static int row_pairs(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_cell, 3);
    return 1;
}

static int row_assign(lua_State *L)
{
    return luaL_error(L, "a row is read-only; the table's copy method gives one that is not");
}

static int row_equals(lua_State *L)
{
    lua_pushboolean(L, lua_getmetatable(L, 1) && lua_getmetatable(L, 2) && lua_rawequal(L, -1, -2) &&
                           ((row_object *)lua_touserdata(L, 1))->row == ((row_object *)lua_touserdata(L, 2))->row);
    return 1;
}

static void make_members(lua_State *L, int index, gwl_table *self)
{
    static const luaL_Reg metamethods[] = {{"__newindex", row_assign}, {"__eq", row_equals}, {NULL}};
    lua_getuservalue(L, index);
    lua_createtable(L, 0, 5);
    lua_pushvalue(L, index);
    lua_newtable(L);
    gw_column_info info;
    for (int i = 0; gw_table_column_info(opened(L, self), i, &info) == GW_OK; i++) {
        lua_pushinteger(L, i + 1);
        lua_setfield(L, -2, info.name);
    }
    lua_pushvalue(L, -1);
    lua_rawseti(L, -5, GWL_COLUMNS);
    lua_pushcclosure(L, row_index, 2);
    lua_setfield(L, -2, "__index");
    lua_pushvalue(L, index);
    lua_pushcclosure(L, row_pairs, 1);
    lua_setfield(L, -2, "__pairs");
    gwl_set_functions(L, metamethods);
    lua_pushliteral(L, "gamewire row");
    lua_setfield(L, -2, "__metatable");
    lua_rawseti(L, -2, GWL_ROW_METATABLE);
    lua_createtable(L, (int)(gw_table_row_count(opened(L, self)) / ROWS_IN_A_PAGE + 1), 0);
    lua_rawseti(L, -2, GWL_PAGES);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_rawseti(L, -2, GWL_PAGE_METATABLE);
    lua_pop(L, 1);
    self->first_row = (const char *)gw_table_row(opened(L, self), 0);
    const char *second_row = (const char *)gw_table_row(self->table, 1);
    self->row_bytes = second_row ? (size_t)(second_row - self->first_row) : 1;
    self->has_members = true;
}

// Pushes the user value, and then its member.
static const gwl_table *push_member(lua_State *L, int index, int member)
{
    gwl_table *self = lua_touserdata(L, index);
    if (!self->has_members)
        make_members(L, index, self);
    lua_getuservalue(L, index);
    lua_rawgeti(L, -1, member);
    return self;
}

// The user value and its pages are on top of the stack.
static void push_page(lua_State *L, int number)
{
    lua_rawgeti(L, -1, number);
    if (!lua_isnil(L, -1))
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_rawgeti(L, -3, GWL_PAGE_METATABLE);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, number);
}

void gwl_push_row(lua_State *L, int index, const gw_row *row)
{
    if (!row) {
        lua_pushnil(L);
        return;
    }
    const gwl_table *self = push_member(L, index, GWL_PAGES);
    size_t position = (size_t)((const char *)row - self->first_row) / self->row_bytes;
    int slot = (int)(position % ROWS_IN_A_PAGE + 1);
    push_page(L, (int)(position / ROWS_IN_A_PAGE + 1));
    lua_rawgeti(L, -1, slot);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
#if LUA_VERSION_NUM >= 504
        row_object *object = lua_newuserdatauv(L, sizeof *object, 0);
#else
        row_object *object = lua_newuserdata(L, sizeof *object);
#endif
        object->row = row;
        lua_rawgeti(L, -4, GWL_ROW_METATABLE);
        lua_setmetatable(L, -2);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, slot);
    }
    lua_replace(L, -4);
    lua_pop(L, 2);
}

const gw_row *gwl_check_row(lua_State *L, int index, int row_index)
{
    const row_object *object = lua_touserdata(L, row_index);
    push_member(L, index, GWL_ROW_METATABLE);
    if (!object || !lua_getmetatable(L, row_index) || !lua_rawequal(L, -1, -2)) {
        luaL_error(L, "expected a row of table %s", gw_table_name(opened(L, lua_touserdata(L, index))));
        return NULL;
    }
    lua_pop(L, 3);
    return object->row;
}

int gwl_check_column(lua_State *L, int index, int name_index)
{
    push_member(L, index, GWL_COLUMNS);
    lua_pushvalue(L, name_index);
    lua_rawget(L, -2);
    int column = column_number(L, lua_touserdata(L, index), name_index);
    lua_pop(L, 3);
    return column;
}

int gwl_table_copy(lua_State *L)
{
    const gwl_table *self = gwl_check_object(L, 1, &gwl_table_class);
    const gw_row *row = gwl_check_row(L, 1, 2);
    lua_newtable(L);
    gw_column_info info;
    for (int i = 0; gw_table_column_info(opened(L, self), i, &info) == GW_OK; i++) {
        lua_pushstring(L, info.name);
        gwl_push_cell(L, self, row, i);
        lua_rawset(L, -3);
    }
    return 1;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool holds_reference(const gw_column_info *info)
{
    gw_column_info member;
    for (int i = 0; info->type >= GW_TYPE_STRUCT && gw_table_column_info(info->target, i, &member) == GW_OK; i++)
        if (holds_reference(&member))
            return true;
    return info->target && info->type < GW_TYPE_STRUCT;
}

int gwl_table_follow(lua_State *L)
{
    lua_settop(L, 3);
    const gwl_table *self = gwl_check_object(L, 1, &gwl_table_class);
    const gw_row *row = gwl_check_row(L, 1, 2);
    int column = gwl_check_column(L, 1, 3);
    gw_column_info info;
    gw_table_column_info(opened(L, self), column, &info);
    if (!holds_reference(&info))
        return luaL_error(L, "column %s of table %s is not a reference, and holds none", info.name,
                          gw_table_name(self->table));
    push_member(L, 1, GWL_SIBLINGS);
    push_tree(L, self, self->table, row, column, lua_gettop(L));
    return 1;
}

static void push_labels(lua_State *L, const gwl_table *self, const gw_table *table, int column)
{
    lua_newtable(L);
    gw_value label;
    for (uint32_t i = 0; opened(L, self) && gw_table_label(table, column, i, &label) == GW_OK; i++) {
        gwl_push_small(L, label.integer);
        lua_setfield(L, -2, label.text);
    }
}

// Describes at most `count` columns of the table, or of an inner one.
// NOLINTNEXTLINE(misc-no-recursion)
static void push_columns(lua_State *L, const gwl_table *self, const gw_table *table, int count)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    gw_column_info info;
    for (int i = 0; i < count && opened(L, self) && gw_table_column_info(table, i, &info) == GW_OK; i++) {
        gwl_push_struct(L, &gwl_column_info, &info);
        push_labels(L, self, table, i);
        lua_setfield(L, -2, "labels");
        if (info.type < GW_TYPE_STRUCT) {
            lua_pushstring(L, opened(L, self) ? gw_table_name(info.target) : NULL);
            lua_setfield(L, -2, "target");
        } else if (info.type != GW_TYPE_ANY) {
            push_columns(L, self, info.target, info.type == GW_TYPE_MAP ? 2 : INT_MAX); // its key and its value
            lua_setfield(L, -2, "columns");
        }
        lua_rawseti(L, -2, i + 1);
    }
}

int gwl_table_describe(lua_State *L)
{
    const gwl_table *self = gwl_check_object(L, 1, &gwl_table_class);
    gw_column_info column;
    gw_index_info index;
    lua_newtable(L);
    lua_pushstring(L, gw_table_name(opened(L, self)));
    lua_setfield(L, -2, "name");
    push_columns(L, self, self->table, INT_MAX);
    lua_setfield(L, -2, "columns");
    lua_newtable(L);
    for (int i = 0; gw_table_index_info(opened(L, self), i, &index) == GW_OK; i++) {
        gwl_push_struct(L, &gwl_index_info, &index);
        lua_newtable(L);
        for (int part = 0; part < index.column_count; part++) {
            gw_table_column_info(opened(L, self), index.columns[part], &column);
            lua_pushstring(L, column.name);
            lua_rawseti(L, -2, part + 1);
        }
        lua_setfield(L, -2, "columns");
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "indexes");
    return 1;
}
