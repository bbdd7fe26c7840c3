// Config tables. A Lua object exists for each table, and for a row only while the game holds one.
#ifndef GAMEWIRE_LUA_TABLES_H
#define GAMEWIRE_LUA_TABLES_H

#include "values.h"

#include <gamewire/config.h>

// Its user value holds what the constants below name.
typedef struct gwl_table {
    gwl_object object; // owns a reference to the gw_config
    const gw_table *table;
    const char *first_row;
    size_t row_bytes;
    bool has_members; // which are made when a row is first asked for
} gwl_table;

enum {
    GWL_SIBLINGS = 1, // each table of the file, by its gw_table
    GWL_COLUMNS,      // their numbers, by name
    GWL_ROW_METATABLE,
    GWL_PAGES, // weak tables of the row objects, by position, so that a row has one and can be a key
    GWL_PAGE_METATABLE,
};

extern const gwl_class gwl_table_class;
extern const luaL_Reg gwl_table_functions[];

// In each, `index` is where the gwl_table is on the stack. NULL gives nil.
void gwl_push_row(lua_State *L, int index, const gw_row *row);
const gw_row *gwl_check_row(lua_State *L, int index, int row_index);
int gwl_check_column(lua_State *L, int index, int name_index);
void gwl_push_cell(lua_State *L, const gwl_table *self, const gw_row *row, int column);

// Methods of a table.
int gwl_table_copy(lua_State *L);
int gwl_table_follow(lua_State *L);
int gwl_table_describe(lua_State *L);

#endif
