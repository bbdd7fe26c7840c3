// Lists and objects inside a cell, from any kind of source.
#include "config/compiler/sheet.h"

bool gwi_store_text(gwi_source *source, gwi_place place, gwi_cell_kind kind, gw_text text, gwi_cell *cell)
{
    size_t offset = source->text.count;
    if (!gwi_append(source->build, &source->text, text.data, text.size))
        return false;
    const char *problem = gwi_make_cell(source, kind, offset, cell);
    return !problem || gwi_error(source->build, place, "%s", problem);
}

bool gwi_check_name_size(gwi_build *build, gwi_place place, gw_text name)
{
    return name.size <= GWI_MAX_NAME_BYTES || gwi_error(build, place, "the name %s is over the limit of %d bytes",
                                                        gwi_quote(name).text, GWI_MAX_NAME_BYTES);
}

bool gwi_name_node(gwi_source *source, gwi_place place, gw_text name, gwi_node *node)
{
    gwi_cell stored;
    if (!gwi_check_name_size(source->build, place, name) ||
        !gwi_store_text(source, place, GWI_CELL_UNTYPED, name, &stored) ||
        !GWI_PUSH(source->build, &source->text, '\0'))
        return false;
    node->name = stored.offset & INT32_MAX;
    return true;
}

bool gwi_close_nodes(gwi_source *source, size_t start, gwi_cell_kind kind, gwi_cell *cell)
{
    size_t count = source->open_nodes.count - start;
    *cell = (gwi_cell){.kind = kind & 15};
    if (count == 0)
        return true;
    if (source->nodes.count + count > GWI_MAX_CELLS)
        return gwi_error(source->build, (gwi_place){.file = source->path},
                         "the file is over the limit of %d nested values", GWI_MAX_CELLS);
    if (!GWI_ROOM(source->build, &source->nodes, count + 1))
        return false;
    if (source->nodes.count == 0) // node 0 stands for none
        source->nodes.items[source->nodes.count++] = (gwi_node){.is_last = true};
    cell->offset = (uint32_t)source->nodes.count;
    for (size_t i = 0; i < count; i++) {
        gwi_node *node = &source->nodes.items[source->nodes.count++];
        *node = source->open_nodes.items[start + i];
        node->is_last = i + 1 == count;
    }
    source->open_nodes.count = start;
    source->cell_count += count;
    return true;
}

bool gwi_close_repeats(gwi_source *source, size_t start, gwi_cell *cell)
{
    bool closed = gwi_close_nodes(source, start, GWI_CELL_LIST, cell);
    cell->repeats = true;
    return closed;
}
