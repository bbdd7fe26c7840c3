#include "bench/stalls/stalls.h"

#include <gamewire/config_compiler.h>

enum {
    PRICE = 3,
    IS_RARE,
    KIND,
    UPGRADE,
    PARTS,
    DROPS,
    STATS,
    EXTRA,
};

enum {
    LONG_LIST = 1000 // in the first row; the others have two items
};

static void write_row(FILE *sheet, size_t number)
{
    size_t items = number ? 2 : LONG_LIST;
    fprintf(sheet, "%zu\titem_%zu\t%zu\t12.5\ttrue\tarmor\t0", number * 7, number, number % 97);
    for (int column = PARTS; column <= EXTRA; column++) {
        fputs(column == EXTRA ? "\t{" : "\t", sheet);
        for (size_t i = 0; i < items; i++) {
            fputs(i == 0 ? "" : column == DROPS || column == PARTS ? "|" : ",", sheet);
            if (column == PARTS || column == DROPS)
                fputs(column == PARTS ? "7" : "7,3", sheet);
            else
                fprintf(sheet, column == STATS ? "key%zu:1" : "\"key%zu\":1", i);
        }
    }
    fputs("}\n", sheet);
}

static gw_live_config *publish(size_t rows)
{
    char *text;
    size_t size;
    FILE *sheet = open_memstream(&text, &size);
    CHECK(sheet);
    fputs("id\tname\tzone\tprice\tis_rare\tkind\tupgrade\tparts\tdrops\tstats\textra\n"
          "int\tstring\tint\tdouble\tbool\tenum(weapon,armor)\tref(items)\tref(items)[]\t{id:ref(items),count:int}[]\t"
          "map<string,int>\tany\n",
          sheet);
    for (size_t i = 0; i < rows; i++)
        write_row(sheet, i);
    fclose(sheet);
    static const char names[] = "name\nsword\nshield\n";
    gw_compile_desc desc = {(gw_table_source[]){{"items.tsv", text, size}, {"names.csv", names, sizeof names - 1}}, 2,
                            .indexes = (const char *[]){"items=zone"}, .index_count = 1};
    gw_config *config = gw_config_compile(&desc, &failure);
    CHECK(config && !gw_config_save(config, "items.gwt", &failure));
    gw_config_close(config);
    free(text);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){"items.gwt"}, &failure);
    CHECK(live);
    return live;
}

static void describe(gw_config *config, const gw_table *table)
{
    size_t size;
    const void *outline;
    TIME(outline = gw_config_bytes(config, &size));
    TIME(CHECK(gw_config_bind(config, outline, size, &failure)));
    TIME(gw_config_retain(config));
    gw_config_close(config);
    uint64_t hash;
    TIME(hash = gw_config_schema_hash(config));
    TIME(CHECK(!gw_config_check_schema(config, hash, &failure)));
    TIME(CHECK(gw_config_table_count(config)));
    TIME(CHECK(gw_config_table_at(config, 0)));
    TIME(CHECK(gw_table_name(table)));
    TIME(CHECK(gw_table_row_count(table)));
    TIME(CHECK(gw_table_column_count(table)));
    TIME(CHECK(gw_table_index_count(table)));
    TIME(CHECK(!gw_table_column_info(table, DROPS, &(gw_column_info){0})));
    TIME(CHECK(!gw_table_index_info(table, GW_KEY_INDEX, &(gw_index_info){0})));
    TIME(CHECK(!gw_table_label(table, KIND, 1, &(gw_value){0})));
}

// Each call asks for the last of its parts.
static void walk(const gw_table *table, const gw_row *row)
{
    const gw_row *target;
    gw_list list;
    gw_rows drops;
    gw_node node, part;
    TIME(CHECK(!gw_table_follow(table, row, UPGRADE, &target)));
    TIME(CHECK(!gw_table_list(table, row, PARTS, &list)));
    TIME(CHECK(!gw_list_value(&list, list.count - 1, &(gw_value){0})));
    TIME(CHECK(!gw_list_follow(&list, list.count - 1, &target)));
    TIME(CHECK(!gw_table_rows(table, row, DROPS, &drops) && drops.count == list.count));
    for (int column = PARTS; column <= EXTRA; column++) {
        TIME(CHECK(!gw_table_node(table, row, column, &node)));
        TIME(CHECK(!gw_node_at(&node, list.count - 1, &part)));
        if (column == PARTS)
            TIME(CHECK(!gw_node_follow(&part, &(const gw_table *){NULL}, &target)));
        else if (column != DROPS)
            TIME(CHECK(!gw_node_find(&node, part.key, &part)));
    }
}

static void look_up(const char *scene, size_t count)
{
    set_scene(scene);
    gw_live_config *live = publish(count);
    for (int64_t i = 0; i < 97; i++) {
        gw_config *config;
        const gw_table *table;
        const gw_row *found;
        gw_rows rows;
        gw_value zone = gw_key_int(i);
        int name, index;
        TIME(CHECK(!gw_live_config_reload(live, &failure)));
        TIME(gw_live_config_version(live));
        TIME(config = gw_live_config_acquire(live));
        TIME(table = gw_config_table(config, "items"));
        TIME(name = gw_table_column(table, "name"));
        TIME(index = gw_table_index(table, "zone"));
        TIME(CHECK(gw_table_row(table, (uint32_t)i)));
        TIME(CHECK((found = gw_table_find(table, i * 7919 % (int64_t)count * 7))));
        TIME(CHECK(!gw_table_int(table, found, 0, &(int64_t){0})));
        TIME(CHECK(!gw_table_float(table, found, PRICE, &(double){0})));
        TIME(CHECK(!gw_table_string(table, found, name, &(const char *){NULL})));
        TIME(CHECK(!gw_table_value(table, found, name, &(gw_value){0})));
        TIME(CHECK(!gw_table_bool(table, found, IS_RARE, &(bool){false})));
        const gw_table *names = gw_config_table(config, "names");
        TIME(CHECK(gw_table_find_string(names, "shield")));
        describe(config, table);
        walk(table, found);
        TIME(CHECK(!gw_table_select(table, index, &zone, 1, &rows)));
        TIME(CHECK(!gw_table_select_one(table, index, &zone, 1, &found)));
        TIME(CHECK(!gw_table_range(table, index, &zone, NULL, 1, &rows)));
        TIME(CHECK(!gw_table_nearest(table, index, &zone, 1, GW_AT_OR_BELOW, &found)));
        TIME(CHECK(gw_rows_at(&rows, rows.count - 1)));
        TIME(gw_config_close(config));
    }
    gw_live_config_destroy(live);
}

void run_config(void)
{
    look_up("200 rows", 200);
    look_up("200,000 rows", 200000);
}
