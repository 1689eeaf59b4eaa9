/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#if HAVE_IO_H
#include <io.h>
#endif
#if HAVE_UNISTD_H
#include <unistd.h>
#endif

#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/file_open.h"
#include "libavutil/log.h"
#include "libavutil/thread.h"

/* On Windows, makes stat() and unlink() take UTF-8. */
#include "libavformat/os_support.h"

#include "log_file.h"

#define SPACE " \t\r\n"
/** How much of a file is read to recognise a log. */
#define SNIFF_SIZE 4096
/** Descriptors are handed out lowest first, so older ones are hardly far above a new one. */
#define DESCRIPTOR_MARGIN 1024

static AVMutex claims_lock = AV_MUTEX_INITIALIZER;
static QualityLogFile *claims;

static int is_regular(const struct stat *status)
{
    return (status->st_mode & S_IFMT) == S_IFREG;
}

/** Opening these anew would empty the file to which a shell has directed them. */
static FILE *standard_stream(const char *path)
{
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return stdout;
    return strcmp(path, "/dev/stderr") ? NULL : stderr;
}

static int close_stream(FILE *stream)
{
    return stream && stream != stdout && stream != stderr ? fclose(stream) : 0;
}

/** The text after a word that may follow white space; NULL if the word or the text is missing. */
static const char *after(const char *text, const char *word)
{
    return text && av_strstart(text + strspn(text, SPACE), word, &text) ? text : NULL;
}

/** Recognises the start of our logs and of libvmaf's, which also writes subtitles. */
static int is_log(const char *text)
{
    const char *version = after(after(after(after(text, "{"), "\"version\""), ":"), "\"");
    char bar[2];

    if (version)
        return !!after(after(after(strstr(version, "\"frames\""), "\"frames\""), ":"), "[");
    if (after(text, "<?xml"))
        text = after(strstr(text, "?>"), "?>");
    if (after(text, "Frame,")) {
        const char *end = strpbrk(text, "\r\n");

        return end ? end[-1] == ',' : strlen(text) == SNIFF_SIZE;
    }
    return after(text, "<VMAF ") || av_sscanf(text, "{%*d}{%*d}frame: %*d%1[|]", bar) == 1;
}

static int fail(QualityLogFile *file)
{
    const int reason = errno ? AVERROR(errno) : AVERROR(EIO);

    av_log(file->log_ctx, AV_LOG_ERROR, "Cannot write the log '%s': %s\n", file->path,
           av_err2str(reason));
    close_stream(file->stream);
    file->stream = NULL;
    /* A full pipe that does not block must not pass for a request for more input. */
    return reason == AVERROR(EAGAIN) ? AVERROR(EIO) : reason;
}

av_cold int ff_quality_log_file_check(void *log_ctx, const char *path)
{
    char start[SNIFF_SIZE + 1] = "";
    struct stat status;
    FILE *stream;

    if (standard_stream(path) || stat(path, &status) || !is_regular(&status) || !status.st_size)
        return 0;
    if ((stream = avpriv_fopen_utf8(path, "rb"))) {
        start[fread(start, 1, SNIFF_SIZE, stream)] = 0;
        fclose(stream);
    }
    if (is_log(start))
        return 0;
    av_log(log_ctx, AV_LOG_ERROR,
           "The log would replace '%s', which %s. Choose another log_path, or delete the file.\n",
           path, stream ? "is not a log" : "cannot be read to see whether it is a log");
    return AVERROR(EEXIST);
}

/** Returns the kind of the file, as in st_mode, or -1. */
static int identify(int descriptor, uint64_t *device, uint64_t *inode)
{
    struct stat status;

    if (fstat(descriptor, &status))
        return -1;
#ifdef _WIN32
    /* Windows has no st_ino, and no identity at all for pipes and devices. */
    BY_HANDLE_FILE_INFORMATION info = { .nFileIndexLow = descriptor };

    GetFileInformationByHandle((HANDLE)_get_osfhandle(descriptor), &info);
    *device = info.dwVolumeSerialNumber;
    *inode  = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
#else
    *device = status.st_dev;
    *inode  = status.st_ino;
#endif
    return (int)(status.st_mode & S_IFMT);
}

/**
 * Refuses a file that this process has opened for another purpose, such as an output of ffmpeg
 * that is still empty. FFmpeg opens files as close-on-exec, which tells them from those that
 * a shell has handed over, as in `log_path=- >log.json`.
 */
static int check_not_in_use(const QualityLogFile *file)
{
#if HAVE_FCNTL
    const int own = fileno(file->claim);

    for (int other = 0; other < own + DESCRIPTOR_MARGIN; other++) {
        const int flags = other == own ? -1 : fcntl(other, F_GETFD);
        uint64_t device, inode;

        if (flags >= 0 && flags & FD_CLOEXEC && identify(other, &device, &inode) >= 0 &&
            device == file->device && inode == file->inode) {
            av_log(file->log_ctx, AV_LOG_ERROR,
                   "The log '%s' is also an input or an output. Choose another log_path.\n",
                   file->path);
            return AVERROR(EBUSY);
        }
    }
#endif
    return 0;
}

static int add_claim(QualityLogFile *file)
{
    const QualityLogFile *other;

    ff_mutex_lock(&claims_lock);
    for (other = claims; other; other = other->next_claimed)
        if (other->device == file->device && other->inode == file->inode)
            break;
    if (!other) {
        file->next_claimed = claims;
        claims             = file;
    }
    ff_mutex_unlock(&claims_lock);
    if (!other)
        return 0;

    av_log(file->log_ctx, AV_LOG_ERROR,
           "Two filters write the log '%s'. Give each its own log_path.\n", file->path);
    return AVERROR(EBUSY);
}

/** Whether there was nothing at the path, not even a link that leads nowhere. */
static int create(const char *path)
{
    const int descriptor = avpriv_open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);

    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

av_cold int ff_quality_log_file_claim(QualityLogFile *file, void *log_ctx, const char *path)
{
    FILE *const standard = standard_stream(path);
    int kind, ret;

    *file = (QualityLogFile){ .log_ctx = log_ctx, .path = path };
    if ((ret = ff_quality_log_file_check(log_ctx, path)) < 0)
        return ret;

    /* Opening to append gives the file an identity, and leaves its content alone. */
    file->created = !standard && create(path);
    errno         = 0;
    file->claim   = standard ? standard : avpriv_fopen_utf8(path, "a");
    if (!file->claim || (kind = identify(fileno(file->claim), &file->device, &file->inode)) < 0)
        return fail(file);
    file->regular = kind == S_IFREG && !standard;

    /* Any number of logs can go to /dev/null. */
    if ((kind != S_IFCHR || standard == stdout) && (ret = add_claim(file)) < 0)
        return ret;
    /* A terminal is shared by nature, and a program may read a pipe of its own. */
    return file->regular || (standard == stdout && kind != S_IFCHR) ? check_not_in_use(file) : 0;
}

int ff_quality_log_file_begin(QualityLogFile *file)
{
    /* The claim on a regular file stays open, or its inode could pass to another file. */
    if (file->regular)
        file->stream = avpriv_fopen_utf8(file->path, "w");
    else
        FFSWAP(FILE *, file->stream, file->claim);
    file->created = 0;
    return file->stream ? 0 : fail(file);
}

int ff_quality_log_file_flush(QualityLogFile *file)
{
    return fflush(file->stream) || ferror(file->stream) ? fail(file) : 0;
}

int ff_quality_log_file_end(QualityLogFile *file)
{
    FILE *stream  = file->stream;
    const int ret = ff_quality_log_file_flush(file);

    if (ret < 0)
        return ret;
    file->stream = NULL;
    if (close_stream(stream))
        return fail(file);
    /* A filter in a lavfi input claims its log before ffmpeg opens the outputs. */
    return file->regular ? check_not_in_use(file) : 0;
}

av_cold void ff_quality_log_file_release(QualityLogFile *file)
{
    ff_mutex_lock(&claims_lock);
    for (QualityLogFile **link = &claims; *link; link = &(*link)->next_claimed) {
        if (*link == file) {
            *link = file->next_claimed;
            break;
        }
    }
    ff_mutex_unlock(&claims_lock);

    close_stream(file->stream);
    close_stream(file->claim);
    if (file->created)
        unlink(file->path);
    *file = (QualityLogFile){ 0 };
}
