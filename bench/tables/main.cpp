// Config tables beside their peers: bench_tables [ROWS [PART]]. docs/performance.md has the method.
#include "items_generated.h"
#include "nested.h"
#include "tests/support/random.h"
#include "typed.h"
#include <gamewire/config_compiler.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <spawn.h>
#include <string>
#include <string_view>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace
{

constexpr size_t lookups = 1 << 20;

struct Item {
    int32_t id, kind, level, price, attack, defence, weight;
    std::string name, icon;
};

using Items = std::vector<Item>;
using Map = std::unordered_map<int32_t, Item>;
using Work = std::function<int64_t()>; // returns a sum of what it read

void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "bench_tables: %s\n", what);
    exit(1);
}

using Ids = std::vector<int32_t>;

Ids random_ids(size_t count)
{
    uint64_t seed = 4;
    std::unordered_set<int32_t> used;
    Ids ids;
    while (ids.size() < count)
        if (auto id = static_cast<int32_t>(random_below(&seed, 2000000000)); used.insert(id).second)
            ids.push_back(id);
    return ids;
}

Ids spaced_ids(size_t count, int32_t first, int32_t spacing)
{
    Ids ids(count);
    for (size_t i = 0; i < count; i++)
        ids[i] = first + static_cast<int32_t>(i) * spacing;
    return ids;
}

// Each group counts from `start(group)` + 1, for `least` to `most` numbers, of which some per cent are left out.
Ids grouped_ids(size_t count, int32_t (*start)(int32_t), size_t least, size_t most, size_t missing_percent)
{
    uint64_t seed = 5;
    Ids ids;
    for (int32_t group = 0; ids.size() < count; group++)
        for (size_t i = 1, size = least + random_below(&seed, most - least + 1); i <= size && ids.size() < count; i++)
            if (random_below(&seed, 100) >= missing_percent)
                ids.push_back(start(group) + static_cast<int32_t>(i));
    return ids;
}

Ids shuffled(Ids ids)
{
    uint64_t seed = 6;
    for (size_t left = ids.size(); left > 1; left--)
        std::swap(ids[left - 1], ids[random_below(&seed, left)]);
    return ids;
}

// Each name is different, and twenty rows share an icon.
Items make_items(const Ids &ids)
{
    static const char *const words[] = {"Iron", "Ancient", "Cursed", "Elven", "sword", "shield", "amulet", "bow"};
    uint64_t seed = 1;
    auto below = [&](size_t limit) { return static_cast<int32_t>(random_below(&seed, limit)); };
    Items items;
    for (int32_t id : ids)
        items.push_back({id, below(200), below(100), below(100000), below(1000), below(1000), below(50),
                         std::string(words[below(4)]) + " " + words[4 + below(4)] + " " + std::to_string(items.size()),
                         "icons/item_" + std::to_string(below(ids.size() / 20 + 1)) + ".png"});
    return items;
}

void write_csv(const Items &items)
{
    std::ofstream out("items.csv");
    out << "id,kind,level,price,attack,defence,weight,name,icon\n";
    for (const Item &item : items)
        out << item.id << ',' << item.kind << ',' << item.level << ',' << item.price << ',' << item.attack << ','
            << item.defence << ',' << item.weight << ',' << item.name << ',' << item.icon << '\n';
}

// The fastest that a game would write: one read, no quoting, and no checks.
Map parse_csv()
{
    std::string text(std::filesystem::file_size("items.csv"), '\0');
    std::ifstream("items.csv").read(text.data(), static_cast<std::streamsize>(text.size()));
    Map map;
    map.reserve(static_cast<size_t>(std::count(text.begin(), text.end(), '\n')));
    const char *end = text.data() + text.size();
    for (const char *at = std::find(text.c_str(), end, '\n') + 1; at < end;) {
        Item item{};
        for (int32_t *field :
             {&item.id, &item.kind, &item.level, &item.price, &item.attack, &item.defence, &item.weight})
            at = std::from_chars(at, end, *field).ptr + 1;
        const char *comma = std::find(at, end, ','), *line_end = std::find(comma, end, '\n');
        item.name.assign(at, comma);
        item.icon.assign(comma + 1, line_end);
        at = line_end + 1;
        int32_t id = item.id;
        map.emplace(id, std::move(item));
    }
    return map;
}

flatbuffers::DetachedBuffer make_flatbuffer(Items items)
{
    // In key order, the verifier reads the buffer from end to end.
    std::sort(items.begin(), items.end(), [](const Item &a, const Item &b) { return a.id < b.id; });
    flatbuffers::FlatBufferBuilder builder;
    std::vector<flatbuffers::Offset<flat::Item>> rows;
    for (const Item &item : items) {
        auto name = builder.CreateString(item.name), icon = builder.CreateSharedString(item.icon);
        rows.push_back(flat::CreateItem(builder, item.id, item.kind, item.level, item.price, item.attack, item.defence,
                                        item.weight, name, icon));
    }
    builder.Finish(flat::CreateItems(builder, builder.CreateVectorOfSortedTables(&rows)));
    return builder.Release();
}

// Returns the program's peak memory in KiB.
int64_t run(std::vector<const char *> words)
{
    words.push_back(nullptr);
    pid_t child = 0;
    int status = 0;
    rusage usage{};
    require(posix_spawn(&child, words[0], nullptr, nullptr, const_cast<char **>(words.data()), environ) == 0 &&
                wait4(child, &status, 0, &usage) == child && status == 0,
            words[0]);
    return usage.ru_maxrss;
}

int64_t build_tables(bool indexed)
{
    std::filesystem::remove("items.gwt");
    std::vector<const char *> words = {GAMEWIRE, "table", "build", "items.csv", "-q", "-o", "items.gwt"};
    if (indexed)
        words.insert(words.end(), {"--index", "kind", "--index", "name"});
    return run(words);
}

// No journal, no sync, a cache that holds everything, and the indexes made after the import.
void import_to_sqlite(bool indexed)
{
    std::filesystem::remove("items.db");
    const char *create = "CREATE TABLE items(id INTEGER PRIMARY KEY, kind INT, level INT, price INT, attack INT, "
                         "defence INT, weight INT, name TEXT, icon TEXT)";
    run({SQLITE3, "items.db", ".output /dev/null",
         "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000; PRAGMA temp_store=MEMORY",
         create, ".import --csv --skip 1 items.csv items",
         indexed ? "CREATE INDEX by_kind ON items(kind); CREATE INDEX by_name ON items(name)" : ""});
}

// Lookups are timed by this, which leaves out the time that other programs take.
uint64_t cpu_ns()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<uint64_t>(now.tv_sec) * 1000000000 + static_cast<uint64_t>(now.tv_nsec);
}

// Takes turns, so that both sides meet the same noise, and prints the medians. `target` is 0 where there is none.
void compare(const char *what, const char *peer, double target, size_t operations, const Work &ours, const Work &theirs,
             size_t rounds = 11)
{
    std::vector<double> times[2];
    auto *clock_ns = operations > 1 ? cpu_ns : gw_clock_ns;
    for (size_t round = 0; round < rounds; round++) {
        int64_t sums[2];
        for (int side = 0; side < 2; side++) {
            uint64_t start = clock_ns();
            sums[side] = (side ? theirs : ours)();
            times[side].push_back(static_cast<double>(clock_ns() - start) / static_cast<double>(operations));
        }
        require(sums[0] == sums[1], "the two sides read different values");
    }
    for (auto &side : times)
        std::sort(side.begin(), side.end());
    double our_time = times[0][rounds / 2], their_time = times[1][rounds / 2], ratio = their_time / our_time;
    double scale = operations > 1 ? 1 : 1e-6;
    const char *unit = operations > 1 ? "ns" : "ms";
    printf("%-42s %8.3f %s  %-22s %8.3f %s %6.2fx", what, our_time * scale, unit, peer, their_time * scale, unit,
           ratio);
    if (target > 0)
        printf("  target %gx: %s", target, ratio >= target ? "met" : "MISSED");
    printf("\n");
    fflush(stdout);
}

template <typename Key, typename Read> Work sum_over(const std::vector<Key> &keys, Read read)
{
    return [&keys, read] {
        int64_t sum = 0;
        const Read local = read; // as in a plain loop, where nothing sits behind a closure
        for (const Key &key : keys)
            sum += local(key);
        return sum;
    };
}

template <typename Key> std::vector<Key> sample(const Items &items, Key Item::*field, size_t among = SIZE_MAX)
{
    uint64_t seed = 2;
    among = std::min(among, items.size());
    std::vector<Key> keys(lookups);
    for (Key &key : keys)
        key = items[random_below(&seed, among) * (items.size() / among)].*field;
    return keys;
}

struct Tables {
    gw_config *config;
    typed_tables typed{};
    const gw_table *items;
    int price;

    explicit Tables(const Items &rows, const char *key = "id")
    {
        write_csv(rows);
        run({GAMEWIRE, "table", "build", "items.csv", "-q", "-o", "items.gwt", "--key", key, "--index", "kind",
             "--index", "name"});
        config = gw_config_open("items.gwt", nullptr);
        require(config != nullptr, "cannot open the tables");
        typed_bind(&typed, config, nullptr);
        items = gw_config_table(config, "items");
        price = gw_table_column(items, "price");
    }
    Tables(const Tables &) = delete;
    ~Tables()
    {
        gw_config_close(config);
    }
};

using BareRow = std::array<int32_t, 9>; // as wide as ours

const BareRow *find_bare(const BareRow *rows, int32_t number)
{
    return rows + number;
}

void read_bare(const BareRow *row, int64_t *value)
{
    *value = (*row)[0];
}

// What no lookup can beat: an array that checks nothing, inline and behind two calls.
void compare_limits(const Items &items, const std::vector<int32_t> &keys, const Work &in_map)
{
    std::vector<BareRow> rows;
    for (const Item &item : items)
        rows.push_back({item.price});
    Work inlined =
        sum_over(keys, [all = rows.data(), first = items.front().id](int32_t id) { return all[id - first][0]; });
    auto *volatile find = find_bare;
    auto *volatile read = read_bare;
    Work called = sum_over(keys, [all = rows.data(), first = items.front().id, find = find, read = read](int32_t id) {
        int64_t price;
        read(find(all, id - first), &price);
        return price;
    });
    compare("the limit: a bare array", "unordered_map", 0, lookups, inlined, in_map);
    compare("the limit: that behind two calls", "unordered_map", 0, lookups, called, in_map);
}

// `in_full` adds FlatBuffers and the calls that a binding uses.
void compare_lookups(const Ids &ids, const std::string &keys_are, double target, bool in_full = false)
{
    Items items = make_items(ids);
    Tables tables(items);
    Map map = parse_csv();
    auto keys = sample(items, &Item::id);
    Work in_map = sum_over(keys, [&map](int32_t id) {
        auto found = map.find(id);
        return found == map.end() ? 0 : found->second.price;
    });
    Work by_column = sum_over(keys, [table = tables.items, column = tables.price](int32_t id) {
        int64_t price;
        return gw_table_int(table, gw_table_find(table, id), column, &price) == GW_OK ? price : 0;
    });
    Work typed = sum_over(keys, [all = tables.typed](int32_t id) {
        typed_items item = typed_items_find(&all, id);
        return item.row ? typed_items_get_price(item) : 0;
    });
    compare((keys_are + ", gw_table_int").c_str(), "unordered_map", target, lookups, by_column, in_map);
    compare((keys_are + ", generated header").c_str(), "unordered_map", target, lookups, typed, in_map);
    if (!in_full)
        return;
    auto buffer = make_flatbuffer(items);
    Work in_flatbuffer = sum_over(keys, [rows = flat::GetItems(buffer.data())->rows()](int32_t id) {
        const flat::Item *found = rows->LookupByKey(id);
        return found ? found->price() : 0;
    });
    Work exported = sum_over(keys, [table = tables.items, column = tables.price](int32_t id) {
        int64_t price;
        return (gw_table_int)(table, (gw_table_find)(table, id), column, &price) == GW_OK ? price : 0;
    });
    compare((keys_are + ", gw_table_int").c_str(), "FlatBuffers", 10, lookups, by_column, in_flatbuffer, 3);
    compare((keys_are + ", exported calls").c_str(), "unordered_map", 0, lookups, exported, in_map);
    if (static_cast<size_t>(items.back().id - items.front().id) + 1 == items.size())
        compare_limits(items, keys, in_map);
}

void compare_ids(size_t count)
{
    compare_lookups(random_ids(count), "random ids", 2, true);
    compare_lookups(spaced_ids(count, 1001, 1), "ids in a row", 2, true);
    compare_lookups(spaced_ids(count, 10, 10), "10, 20, 30", 2);
    compare_lookups(spaced_ids(count, 1000, 1000), "1000, 2000, 3000", 2);
    compare_lookups(grouped_ids(
                        count, [](int32_t group) { return (group + 1) * 10000; }, 200, 200, 0),
                    "groups of 200", 2);
    compare_lookups(grouped_ids(
                        count, [](int32_t group) { return (group + 1) * 1000; }, 20, 400, 10),
                    "uneven groups with gaps", 0);
    auto type_and_tier = [](int32_t group) { return (10 + group / 5) * 1000000 + (1 + group % 5) * 100000; };
    compare_lookups(grouped_ids(count, type_and_tier, count / 400 + 1, count / 50 + 1, 0), "type, tier and index", 0);
    compare_lookups(grouped_ids(
                        count, [](int32_t) { return 1000; }, 2 * count + 9, 2 * count + 9, 5),
                    "a row with gaps", 0);
    compare_lookups(shuffled(spaced_ids(count, 1001, 1)), "a row out of order", 0);
}

struct Drop {
    int32_t item, count, odds;
};

// Each row has from none to `most` drops, and a lookup reads two members of each.
void compare_nested_lists(const Items &items, size_t most)
{
    uint64_t seed = 3;
    std::unordered_map<int32_t, std::vector<Drop>> map;
    map.reserve(items.size());
    std::ofstream out("mobs.csv");
    out << "id,drops\nint,\"{item:int, count:int, odds:int}[]\"\n";
    for (const Item &item : items) {
        std::vector<Drop> &drops = map[item.id];
        drops.resize(random_below(&seed, most + 1));
        out << item.id << ",\"";
        for (Drop &drop : drops) {
            drop = {item.price, static_cast<int32_t>(random_below(&seed, 9)), item.weight};
            out << drop.item << ',' << drop.count << ',' << drop.odds << '|';
        }
        out << "\"\n";
    }
    out.close();
    run({GAMEWIRE, "table", "build", "mobs.csv", "-q", "-o", "mobs.gwt"});
    gw_config *config = gw_config_open("mobs.gwt", nullptr);
    nested_tables tables{};
    require(nested_bind(&tables, config, nullptr) == GW_OK, "cannot open the nested tables");
    auto keys = sample(items, &Item::id);
    Work ours = sum_over(keys, [tables](int32_t id) {
        nested_mobs mob = nested_mobs_find(&tables, id);
        gw_rows drops = mob.row ? nested_mobs_list_drops(mob) : gw_rows{};
        int64_t sum = 0;
        for (uint32_t i = 0; i < drops.count; i++) {
            nested_mobs_drops drop = nested_mobs_drops_in(&drops, i);
            sum += drop.row ? nested_mobs_drops_get_item(drop) + nested_mobs_drops_get_count(drop) : 0;
        }
        return sum;
    });
    Work theirs = sum_over(keys, [&map](int32_t id) {
        int64_t sum = 0;
        if (auto found = map.find(id); found != map.end())
            for (const Drop &drop : found->second)
                sum += drop.item + drop.count;
        return sum;
    });
    compare(("a list of up to " + std::to_string(most) + " structs").c_str(), "unordered_map", 1, lookups, ours,
            theirs);
    gw_config_close(config);
}

inline int64_t price_of(const gw_table *table, const gw_row *row, int column)
{
    int64_t price;
    return gw_table_int(table, row, column, &price) == GW_OK ? price : 0;
}

// Asking for only a thousand of the rows runs the same code on data that stays in the caches.
void compare_string_keys(const Items &items)
{
    Tables tables(items, "name");
    std::unordered_map<std::string_view, const Item *> map;
    for (const Item &item : items)
        map[item.name] = &item;
    for (bool few : {false, true}) {
        auto names = sample(items, &Item::name, few ? 1000 : SIZE_MAX);
        compare(few ? "string key, 1,000 rows asked for" : "string key", "unordered_map", 0, lookups,
                sum_over(names,
                         [table = tables.items, column = tables.price](const std::string &name) {
                             return price_of(table, gw_table_find_string(table, name.c_str()), column);
                         }),
                sum_over(names, [&](const std::string &name) { return map.find(name)->second->price; }), 5);
    }
}

// The two halves of the id are the key.
void compare_composite_keys(Items items)
{
    for (Item &item : items) {
        item.attack = item.id >> 16;
        item.defence = item.id & 0xffff;
    }
    Tables tables(items, "attack+defence");
    Map map = parse_csv();
    for (bool few : {false, true}) {
        auto ids = sample(items, &Item::id, few ? 1000 : SIZE_MAX);
        compare(few ? "composite key, 1,000 rows asked for" : "composite key", "unordered_map", 0, lookups,
                sum_over(ids,
                         [table = tables.items, column = tables.price](int32_t id) {
                             gw_value key[] = {gw_key_int(id >> 16), gw_key_int(id & 0xffff)};
                             const gw_row *row;
                             gw_table_select_one(table, GW_KEY_INDEX, key, 2, &row);
                             return price_of(table, row, column);
                         }),
                sum_over(ids, [&map](int32_t id) { return map.find(id)->second.price; }), 5);
    }
}

void compare_secondary_index(Items items, bool consecutive)
{
    std::unordered_map<int32_t, std::vector<const Item *>> map;
    for (Item &item : items) {
        item.kind = consecutive ? item.kind
                                : static_cast<int32_t>(std::hash<std::string>{}(std::to_string(item.kind)) % 1000000);
        map[item.kind].push_back(&item);
    }
    Tables tables(items);
    auto kinds = sample(items, &Item::kind);
    compare(consecutive ? "secondary index, kinds in a row" : "secondary index, random kinds", "unordered_map", 0,
            lookups,
            sum_over(kinds,
                     [table = tables.items, column = tables.price,
                      index = gw_table_index(tables.items, "kind")](int32_t kind) {
                         gw_value key = gw_key_int(kind);
                         gw_rows rows;
                         gw_table_select(table, index, &key, 1, &rows);
                         return price_of(table, gw_rows_at(&rows, 0), column);
                     }),
            sum_over(kinds, [&](int32_t kind) { return map.find(kind)->second[0]->price; }), 5);
}

int64_t count_and_close(gw_config *config)
{
    int64_t count = gw_table_row_count(gw_config_table(config, "items"));
    gw_config_close(config);
    return count;
}

void compare_opening(const Items &items)
{
    write_csv(items);
    build_tables(false);
    gw_config *loaded = gw_config_open("items.gwt", nullptr);
    size_t size = 0;
    const void *bytes = gw_config_bytes(loaded, &size);
    auto buffer = make_flatbuffer(items);
    compare(
        "verified open from memory", "FlatBuffers' verifier", 2, 1,
        [&] { return count_and_close(gw_config_open_memory(bytes, size, nullptr)); },
        [&] {
            flatbuffers::Verifier verifier(buffer.data(), buffer.size(), 64, UINT32_MAX);
            return flat::VerifyItemsBuffer(verifier) ? int64_t{flat::GetItems(buffer.data())->rows()->size()} : 0;
        },
        41);
    std::vector<Map> maps; // both sides keep what they load, so neither pays to free it
    std::vector<gw_config *> configs = {loaded};
    compare(
        "verified open from a file", "parsing the CSV", 5, 1,
        [&] {
            return gw_table_row_count(
                gw_config_table(configs.emplace_back(gw_config_open("items.gwt", nullptr)), "items"));
        },
        [&] { return static_cast<int64_t>(maps.emplace_back(parse_csv()).size()); }, 7);
    std::for_each(configs.begin(), configs.end(), gw_config_close);
    printf("%-42s %8.2f MB  %-22s %8.2f MB\n", "size", static_cast<double>(size) / 1e6, "FlatBuffers",
           static_cast<double>(buffer.size()) / 1e6);
}

void compare_compiling(const Items &items, const std::string &keys_are)
{
    write_csv(items);
    for (bool indexed : {false, true})
        compare((keys_are + (indexed ? ", compile, 2 indexes" : ", compile")).c_str(), "sqlite3 .import", 2, 1,
                [=] { return build_tables(indexed), 0; }, [=] { return import_to_sqlite(indexed), 0; }, 5);
}

// A child's peak memory counts what its parent had, so this runs first and makes the rows in a process of their own.
void show_scaling(size_t count)
{
    double times[2], peaks[2];
    for (int large = 0; large < 2; large++) {
        pid_t writer = fork();
        if (writer == 0) {
            write_csv(make_items(random_ids(large ? 10 * count : count)));
            _exit(0);
        }
        waitpid(writer, nullptr, 0);
        times[large] = 1e18;
        for (int round = 0; round < 5; round++) {
            uint64_t start = gw_clock_ns();
            peaks[large] = static_cast<double>(build_tables(true)) / 1024;
            times[large] = std::min(times[large], static_cast<double>(gw_clock_ns() - start) / 1e6);
        }
    }
    printf("compiling ten times the rows: %.0f ms -> %.0f ms (%.1fx), %.0f MiB -> %.0f MiB (%.1fx)\n\n", times[0],
           times[1], times[1] / times[0], peaks[0], peaks[1], peaks[1] / peaks[0]);
}

} // namespace

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape): an exception may end a benchmark
{
    size_t count = argc > 1 ? strtoul(argv[1], nullptr, 10) : 100000;
    std::string_view part = argc > 2 ? argv[2] : "";
    require(count > 0 && (part.empty() || part == "ids" || part == "lists" || part == "keys" || part == "files"),
            "usage: bench_tables [ROWS [ids|lists|keys|files]]");
    auto wants = [part](std::string_view name) { return part.empty() || part == name; };
    std::string folder = std::filesystem::temp_directory_path() / "gamewire-bench-XXXXXX";
    require(mkdtemp(folder.data()) && chdir(folder.c_str()) == 0, "cannot make a folder to work in");
    printf("%zu rows of an integer key, 6 integers and 2 strings\n", count);
    if (wants("files") && count <= 100000)
        show_scaling(count);
    if (wants("ids"))
        compare_ids(count);
    Items scattered = make_items(random_ids(count));
    if (wants("lists")) {
        compare_nested_lists(scattered, 6);
        compare_nested_lists(scattered, 40);
    }
    if (wants("keys")) {
        compare_string_keys(scattered);
        compare_composite_keys(scattered);
        compare_secondary_index(scattered, true);
        compare_secondary_index(scattered, false);
    }
    if (wants("files")) {
        compare_opening(scattered);
        compare_compiling(scattered, "random ids");
        compare_compiling(make_items(spaced_ids(count, 1001, 1)), "ids in a row");
    }
    std::filesystem::remove_all(folder);
}
