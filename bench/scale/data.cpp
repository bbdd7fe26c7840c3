// Tables and pools.
#include "bench/scale/scale.h"

#include <memory>
#include <random>

namespace
{

using tables = std::unique_ptr<gw_config, void (*)(gw_config *)>;

tables compile(const char *name, const std::string &text, const char *key)
{
    gw_table_source source{name, text.data(), text.size()};
    gw_compile_desc desc{&source, 1, {}, &key, 1};
    tables compiled(gw_config_compile(&desc, &error), gw_config_close);
    check(compiled != nullptr);
    return compiled;
}

std::string word(size_t i)
{
    return "item_" + std::to_string(i * 2654435761U % 4294967296);
}

std::string csv(size_t rows)
{
    std::string text = "name,zone,slot,price\n";
    for (size_t i = 0; i < rows; i++)
        text += word(i) + "," + std::to_string(i % 997) + "," + std::to_string(i / 997) + ",12.5\n";
    return text;
}

std::string xml(size_t rows)
{
    std::string text = "<items>";
    for (size_t i = 0; i < rows; i++)
        text += "<item name='" + word(i) + "'><zone>" + std::to_string(i % 997) + "</zone></item>";
    return text + "</items>";
}

std::string json(size_t rows)
{
    std::string text;
    for (size_t i = 0; i < rows; i++)
        text += R"({"name":")" + word(i) + R"(","zone":)" + std::to_string(i % 997) + "}\n";
    return text;
}

std::string wide(size_t columns)
{
    std::string text;
    for (size_t row = 0; row <= 500; row++)
        for (size_t i = 0; i < columns; i++)
            text += (row ? std::to_string(row + i) : i ? word(i) : "name") + (i + 1 < columns ? "," : "\n");
    return text;
}

job compiling(const char *title, size_t count, const char *name, std::string (*make)(size_t), const char *key)
{
    return {title, count, [=](size_t size) {
                std::string text = make(size);
                return timed([&] { compile(name, text, key); });
            }};
}

uint64_t look_up_each_row(size_t rows, bool by_string)
{
    tables config = compile("t.csv", csv(rows), by_string ? "name" : "zone+slot");
    const gw_table *table = gw_config_table(config.get(), "t");
    std::vector<std::pair<size_t, std::string>> wanted;
    for (size_t i = 0; i < rows; i++)
        wanted.emplace_back(i * 7919 % rows, word(i * 7919 % rows));
    return timed([&] {
        for (const auto &[i, name] : wanted) {
            const gw_row *row = by_string ? gw_table_find_string(table, name.c_str()) : nullptr;
            gw_value key[] = {gw_key_int(int64_t(i % 997)), gw_key_int(int64_t(i / 997))};
            check(by_string ? row != nullptr : !gw_table_select_one(table, GW_KEY_INDEX, key, 2, &row));
        }
    });
}

// Objects are made, released in a random order or after a delay, and left to expire.
uint64_t live_and_expire(size_t count, bool delayed)
{
    gw_pool_desc desc{64};
    desc.on_acquire = desc.on_release = [](void *object, void *) { keep(object); };
    desc.expire_after_ms = 100;
    desc.expire_per_frame = count;
    gw_pool *pool = gw_pool_create(&desc, &error);
    std::vector<void *> objects(count);
    uint64_t making = timed([&] {
        for (void *&object : objects)
            check((object = gw_pool_try_acquire(pool, &error)));
    });
    std::shuffle(objects.begin(), objects.end(), std::mt19937(1));
    uint64_t ending = timed([&] {
        for (size_t i = 0; i < count; i++)
            keep(delayed ? gw_pool_release_after(pool, objects[i], uint32_t(i % 500))
                         : gw_pool_release(pool, objects[i]));
        for (int frame = 0; frame < 60; frame++)
            gw_pool_update(pool, 16667);
    });
    gw_pool_destroy(pool);
    return making + ending;
}

} // namespace

void add_table_jobs(std::vector<job> &jobs)
{
    jobs.push_back(compiling("Compiling rows, string key", 50000, "t.csv", csv, "name"));
    jobs.push_back(compiling("Compiling rows, composite key", 50000, "t.csv", csv, "zone+slot"));
    jobs.push_back(compiling("Compiling rows of XML", 20000, "t.xml", xml, "name"));
    jobs.push_back(compiling("Compiling rows of JSON", 20000, "t.jsonl", json, "name"));
    jobs.push_back(compiling("Compiling columns of 500 rows", 400, "t.csv", wide, "name"));
    jobs.push_back(
        {"Looking up each row, string key", 50000, [](size_t rows) { return look_up_each_row(rows, true); }});
    jobs.push_back(
        {"Looking up each row, composite key", 50000, [](size_t rows) { return look_up_each_row(rows, false); }});
}

void add_pool_jobs(std::vector<job> &jobs)
{
    jobs.push_back(
        {"Pooled objects with hooks and expiry", 10000, [](size_t count) { return live_and_expire(count, false); }});
    jobs.push_back(
        {"Pooled objects, released after a delay", 10000, [](size_t count) { return live_and_expire(count, true); }});
}
