// The table of topics.
#include "game/events/internal.h"

#define PAGE_BYTES (PAGE_BUCKETS * sizeof(topic *))

static void put_in_bucket(const topic_table *table, topic *entry)
{
    topic **bucket = bucket_of(table, entry->id, entry->object);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

static bool add_page(topic_table *table, const gw_allocator *allocator)
{
    size_t count = table->bucket_count / PAGE_BUCKETS;
    topic ***pages = gwi_grow(allocator, table->pages, sizeof(topic **), &table->page_capacity, count + 1);
    if (!pages)
        return false;
    table->pages = pages;
    return (pages[count] = gwi_allocate_zeroed(allocator, PAGE_BYTES)) != NULL;
}

static void split_bucket(topic_table *table)
{
    if (table->bucket_count > table->mask)
        table->mask = table->mask * 2 + 1;
    size_t index = table->bucket_count++ & table->mask >> 1;
    topic **bucket = &table->pages[index / PAGE_BUCKETS][index % PAGE_BUCKETS], *each = *bucket;
    *bucket = NULL;
    for (topic *next; each; each = next) {
        next = each->next_in_bucket;
        put_in_bucket(table, each);
    }
}

bool gwi_topics_make_room(topic_table *table, const gw_allocator *allocator)
{
    while (table->topic_count * 2 >= table->bucket_count) {
        if (table->bucket_count % PAGE_BUCKETS == 0 && !add_page(table, allocator))
            return false;
        if (table->bucket_count) {
            split_bucket(table);
        } else {
            table->bucket_count = PAGE_BUCKETS;
            table->mask = PAGE_BUCKETS - 1;
        }
    }
    return true;
}

void gwi_topics_add(topic_table *table, topic *entry)
{
    put_in_bucket(table, entry);
    table->topic_count++;
}

void gwi_topics_remove(topic_table *table, const topic *entry)
{
    topic **link = bucket_of(table, entry->id, entry->object);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    table->topic_count--;
}

void gwi_topics_free(topic_table *table, const gw_allocator *allocator)
{
    for (size_t i = 0; i * PAGE_BUCKETS < table->bucket_count; i++)
        gwi_release(allocator, table->pages[i], PAGE_BYTES);
    gwi_release(allocator, table->pages, table->page_capacity * sizeof(topic **));
}
