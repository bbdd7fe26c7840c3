/** Music and sound effects, on OpenAL Soft and libsndfile. One thread, the game's, makes every call on a manager
 *  except gw_audio_render. <gamewire/audio_assets.h> gets clips from the asset loader. */
#ifndef GAMEWIRE_AUDIO_H
#define GAMEWIRE_AUDIO_H

#include <gamewire/base.h>
#include <gamewire/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Clips. Any thread may call these. ---- */

/** A recording that any number of sounds, in any manager, can play at once, at 16 bits. */
typedef struct gw_clip gw_clip;

typedef struct gw_clip_desc {
    const void *bytes; /**< Required: a WAV, Ogg Vorbis or FLAC file, mono or stereo, at 1 to 192 kHz. Not kept. */
    size_t size;
    const char *name;         /**< For error messages. 0: "the clip" */
    uint32_t stream_above_ms; /**< A longer clip stays encoded, and is decoded as it plays. 0: 10000 */
    size_t max_bytes;         /**< The limit for the file, and for its samples if they are decoded now. 0: 256 MiB */
    gw_allocator allocator;   /**< The audio thread may release through it. 0: malloc and free */
} gw_clip_desc;

typedef struct gw_clip_info {
    uint64_t frames;
    uint32_t sample_rate, channels;
    bool streamed;
} gw_clip_info;

/** gw_clip_create(const gw_clip_desc *desc, gw_error *error) returns NULL on failure:
 *  - GW_ERROR_TRUNCATED for a file that is empty, without samples or cut short. A WAV that was written to a pipe states
 *    no true length, so it plays to the end of the file. ID3 tags are ignored.
 *  - GW_ERROR_CORRUPT for damage, or a FLAC that is cut short. Damage inside a streamed FLAC shows later, as
 *    GW_SOUND_FAILED. WAV has no checksum.
 *  - GW_ERROR_UNSUPPORTED for another format, rate or number of channels.
 *  - GW_ERROR_TOO_LARGE over `max_bytes` or 2^32 frames, or for a FLAC that states no length. */
#define gw_clip_create(...) gw_clip_create_sized(sizeof(gw_clip_desc), __VA_ARGS__)
GW_API gw_clip *gw_clip_create_sized(size_t desc_size, const gw_clip_desc *desc, gw_error *error);
/** Sounds that play the clip go on, and it is freed after the last of them. Takes NULL. */
GW_API void gw_clip_release(gw_clip *clip);
GW_API void gw_clip_get_info_sized(size_t info_size, const gw_clip *clip, gw_clip_info *info);
static inline gw_clip_info gw_clip_get_info(const gw_clip *clip)
{
    gw_clip_info info;
    gw_clip_get_info_sized(sizeof info, clip, &info);
    return info;
}

/* ---- The manager ---- */

/** Its thread acts on the game's calls every 5 ms, and keeps half a second of each clip queued. It has an OpenAL
 *  context of its own, current only on that thread and only while it works, so managers and a context of the game's can
 *  share a process. OpenAL and libsndfile use malloc, and may report a missing device on standard error. */
typedef struct gw_audio gw_audio;

typedef enum gw_audio_output {
    GW_AUDIO_DEVICE,   /**< A sound device, fed by a thread of the manager's. */
    GW_AUDIO_LOOPBACK, /**< gw_audio_render gives the samples. */
    GW_AUDIO_SILENT,   /**< Nothing is opened, as for a server or a bot. */
} gw_audio_output;

typedef struct gw_audio_desc {
    gw_audio_output output; /**< 0: a device */
    const char *device;     /**< As OpenAL names it. 0: the system's default */
    uint32_t sample_rate;   /**< Of the loopback output, from 8000 to 192000. 0: 48000 */
    uint32_t voices;        /**< Effects that play at once; at most 1024. Music has its own. 0: 32 */
    uint32_t max_callbacks; /**< Unfinished `on_done` calls, of playing and ended sounds; at most 2^20. 0: 2048 */
    float near_distance;    /**< A sound this close is at full volume. 0: 1 */
    float far_distance;     /**< It fades in a straight line, to silence here. 0: 100 times `near_distance` */
    /** Called from gw_audio_update, once, when the device did not open or has been lost. It may call the manager. */
    void (*on_silent)(gw_audio *audio, const gw_error *why, void *user);
    void *user;
    gw_allocator allocator; /**< Used only to create and destroy. 0: malloc and free */
} gw_audio_desc;

/** gw_audio_create(const gw_audio_desc *desc, gw_error *error) returns NULL on failure. `desc` may be NULL. Having no
 *  device is no failure: the manager is then silent, and sounds take their time, by the updates' `elapsed_us`,
 *  and end as usual. */
#define gw_audio_create(...) gw_audio_create_sized(sizeof(gw_audio_desc), __VA_ARGS__)
GW_API gw_audio *gw_audio_create_sized(size_t desc_size, const gw_audio_desc *desc, gw_error *error);
/** Stops every sound and runs every `on_done` that is still owed. A callback may do this. Takes NULL. */
GW_API void gw_audio_destroy(gw_audio *audio);

/** Call it once a frame: moves the sounds that follow objects, and runs callbacks. From a callback it does nothing. */
GW_API void gw_audio_update(gw_audio *audio, uint32_t elapsed_us);

/** GW_OK while there is an output. Otherwise, why the manager is silent. */
GW_API gw_status gw_audio_check_output(const gw_audio *audio, gw_error *error);
/** The devices' names, each ended by a NUL and the last by two. They last until the next call of this or of a
 *  reopen. */
GW_API const char *gw_audio_devices(void);
/** Moves to `device` (NULL: the default), where the sounds go on from the point they have reached. It blocks while the
 *  device opens. An unknown name changes nothing, and another failure leaves the manager silent. GW_ERROR_STATE unless
 *  the output is GW_AUDIO_DEVICE. */
GW_API gw_status gw_audio_reopen(gw_audio *audio, const char *device, gw_error *error);
/** Mixes the next `frames` pairs of left and right samples. This does the audio thread's work, decoding included, and
 *  any one thread at a time may call it. GW_ERROR_STATE, and silence, unless a loopback output is open. Sounds
 *  advance only as they are rendered, and their sum can pass 1. */
GW_API gw_status gw_audio_render(gw_audio *audio, float *samples, size_t frames);

/* ---- Volume, mute and pause ---- */

/** What is set on the master applies on top of the other two. */
typedef enum gw_audio_bus {
    GW_AUDIO_MASTER,
    GW_AUDIO_MUSIC,
    GW_AUDIO_EFFECTS,
} gw_audio_bus;

typedef struct gw_audio_bus_state {
    float volume;
    bool muted, paused;
} gw_audio_bus_state;

/* The setters return GW_ERROR_ARGUMENT, and change nothing, for an unknown bus or a NaN. */

/** Clamped to 0..1. It starts at 1. */
GW_API gw_status gw_audio_set_volume(gw_audio *audio, gw_audio_bus bus, float volume);
/** Muted sounds run on, and the volume is remembered. */
GW_API gw_status gw_audio_set_muted(gw_audio *audio, gw_audio_bus bus, bool muted);
/** Freezes the bus's sounds, with their fades and delays. New ones wait too, and one that is fading out ends at
 *  once. */
GW_API gw_status gw_audio_set_paused(gw_audio *audio, gw_audio_bus bus, bool paused);
GW_API void gw_audio_get_bus_sized(size_t state_size, const gw_audio *audio, gw_audio_bus bus,
                                   gw_audio_bus_state *state);
static inline gw_audio_bus_state gw_audio_get_bus(const gw_audio *audio, gw_audio_bus bus)
{
    gw_audio_bus_state state;
    gw_audio_get_bus_sized(sizeof state, audio, bus, &state);
    return state;
}

/* ---- Space ---- */

/** Each coordinate lies within a billion of 0. A call that is given another, or a NaN, is GW_ERROR_ARGUMENT. */
typedef struct gw_audio_vector {
    float x, y, z;
} gw_audio_vector;

/** Right-handed. By default +x is to the right, which suits a 2D game. */
typedef struct gw_audio_listener {
    gw_audio_vector position;
    gw_audio_vector forward; /**< 0: (0, 0, -1) */
    gw_audio_vector up;      /**< Not parallel to `forward`. 0: (0, 1, 0) */
} gw_audio_listener;

/** gw_audio_set_listener(gw_audio *audio, const gw_audio_listener *listener) */
#define gw_audio_set_listener(...) gw_audio_set_listener_sized(sizeof(gw_audio_listener), __VA_ARGS__)
GW_API gw_status gw_audio_set_listener_sized(size_t listener_size, gw_audio *audio, const gw_audio_listener *listener);

/* ---- Sounds ---- */

/** Names one play of a clip. Never 0. Once the sound has ended, calls on it are GW_ERROR_STALE and do nothing. */
typedef gw_handle gw_sound;

typedef enum gw_sound_end {
    GW_SOUND_FINISHED,  /**< It played to its end. */
    GW_SOUND_STOPPED,   /**< By a stop, by gw_audio_destroy, or as a loop whose object is gone. */
    GW_SOUND_DISPLACED, /**< It gave way to a more important effect, or to other music. */
    GW_SOUND_FAILED,    /**< A streamed clip turned out to be damaged, or OpenAL ran out of memory. */
} gw_sound_end;

/** Runs exactly once for each play that returned a sound, from gw_audio_update or gw_audio_destroy. It may call the
 *  manager, and destroy it. What it stops is reported in the next update. */
typedef void gw_sound_done(gw_audio *audio, gw_sound sound, gw_sound_end reason, void *user);

typedef struct gw_sound_desc {
    float volume_db; /**< -6 halves the amplitude, and -INFINITY is silence. Clamped to at most 0: as recorded */
    float pitch;     /**< The speed, clamped to 0.25..4. 0: 1 */
    int priority;    /**< When voices run out the lowest gives way; of equals the quietest, by volume and distance, and
                          then the oldest. One that is fading out counts as silent. */
    bool loop;       /**< With no gap, until it is stopped. */
    bool ignore_pause; /**< For a pause menu's own sounds. */
    uint32_t delay_ms; /**< Before it starts. It holds a voice meanwhile. */
    uint32_t fade_ms;  /**< Fades it in. */

    /** For a sound with no position, clamped to -1 (left) .. 1 (right). At 0 a stereo clip keeps its sides. Otherwise
     *  it is one point, as a mono clip is, which in the middle has 0.6 of its amplitude on each side. */
    float pan;
    bool positional; /**< It comes from `position`, as one point even if the clip is stereo. Any position but the origin
                        implies it. */
    gw_audio_vector position;
    float near_distance, far_distance; /**< 0: the manager's */

    /** Makes the sound positional, and follows `object`. It is called now and in each update, and must not call the
     *  manager. Once it returns false it is not called again: the sound ends where it is, and a loop fades out in 100
     *  ms. If that is so at the play, the sound is at `position` with `positional`, and otherwise silent. A position
     *  that is not a number is skipped. */
    bool (*locate)(gw_handle object, gw_audio_vector *position, void *user);
    gw_handle object;
    void *locate_user; /**< It must last until the sound has ended, a fade-out included. */

    gw_sound_done *on_done;
    uint32_t done_delay_ms; /**< Between the end of a sound that finished and `on_done`. A stop or a destroy cuts it
                               short. */
    void *user;             /**< for `on_done` */
} gw_sound_desc;

typedef struct gw_music_desc {
    float volume_db;  /**< As for an effect. */
    uint32_t fade_ms; /**< It fades in over this time, while the music before it fades out. */
    bool once;        /**< 0: loop */
    gw_sound_done *on_done;
    uint32_t done_delay_ms;
    void *user;
} gw_music_desc;

/** gw_audio_play(gw_audio *audio, gw_clip *clip, const gw_sound_desc *desc, gw_error *error) starts an effect, without
 *  allocating, decoding or calling OpenAL. `desc` may be NULL. An effect that is less important than all that play
 *  is displaced at once. Returns 0, and owes no callback, for a NULL clip, a NaN, or with an `on_done` at
 *  `max_callbacks`, which is GW_ERROR_FULL. */
#define gw_audio_play(...) gw_audio_play_sized(sizeof(gw_sound_desc), __VA_ARGS__)
GW_API gw_sound gw_audio_play_sized(size_t desc_size, gw_audio *audio, gw_clip *clip, const gw_sound_desc *desc,
                                    gw_error *error);
/** gw_audio_play_music(gw_audio *audio, gw_clip *clip, const gw_music_desc *desc, gw_error *error) is the same for
 *  music, and displaces the music that was playing. The two cross at constant power, and up to three tracks can
 *  still be fading out. */
#define gw_audio_play_music(...) gw_audio_play_music_sized(sizeof(gw_music_desc), __VA_ARGS__)
GW_API gw_sound gw_audio_play_music_sized(size_t desc_size, gw_audio *audio, gw_clip *clip, const gw_music_desc *desc,
                                          gw_error *error);

/** Fades the sound out and ends it. A second stop can only hasten that. With no fade it dies away within one period
 *  of the mixer, as a displaced or paused sound does, so it does not click. */
GW_API gw_status gw_audio_stop(gw_audio *audio, gw_sound sound, uint32_t fade_ms);
/** The same for every sound of the bus. */
GW_API void gw_audio_stop_bus(gw_audio *audio, gw_audio_bus bus, uint32_t fade_ms);
/** True from the play until it is stopped or displaced, or the manager finds it ended. A sound that is fading out,
 *  paused or delayed counts as playing. */
GW_API bool gw_audio_is_playing(const gw_audio *audio, gw_sound sound);

GW_API gw_status gw_audio_set_sound_volume_db(gw_audio *audio, gw_sound sound, float volume_db);
GW_API gw_status gw_audio_set_sound_pitch(gw_audio *audio, gw_sound sound, float pitch);
GW_API gw_status gw_audio_set_sound_pan(gw_audio *audio, gw_sound sound, float pan);
/** The sound becomes positional, and follows no object. */
GW_API gw_status gw_audio_set_sound_position(gw_audio *audio, gw_sound sound, gw_audio_vector position);

typedef struct gw_audio_stats {
    size_t effects, music; /**< voices in use */
    size_t displaced;      /**< effects that ever gave way */
    size_t underruns;      /**< times that a sound ran dry, since the audio thread was kept from running */
} gw_audio_stats;

GW_API void gw_audio_get_stats_sized(size_t stats_size, const gw_audio *audio, gw_audio_stats *stats);
static inline gw_audio_stats gw_audio_get_stats(const gw_audio *audio)
{
    gw_audio_stats stats;
    gw_audio_get_stats_sized(sizeof stats, audio, &stats);
    return stats;
}

#ifdef __cplusplus
}
#endif
#endif
