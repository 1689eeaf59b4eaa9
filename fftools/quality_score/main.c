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

/**
 * @file
 * quality-score: scores any number of encodes against their source.
 *
 * cli.c makes a request, probe.c looks at the files, and schedule.c has them scored: in sequence
 * by pass.c, or in parts by split.c. All scores, logs and verdicts are the quality filters' own.
 */

#include "config.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/log.h"
#include "libavutil/mem.h"
#include "libavutil/random_seed.h"
#include "libavutil/thread.h"
#include "libavutil/wchar_filename.h"

#if HAVE_COMMANDLINETOARGVW && defined(_WIN32)
#include <shellapi.h>
#endif

#include "cli.h"
#include "comparison.h"
#include "logs.h"
#include "output.h"
#include "probe.h"
#include "schedule.h"

enum ExitStatus {
    EXIT_FAILED = 1,
    EXIT_USAGE,
    EXIT_GATE_MISSED,
    EXIT_SIGNAL = 128, ///< plus its number
};

static ScoreRequest request;

static void discard_logs(void)
{
    for (int i = 0; i < request.nb_encodes; i++)
        score_log_discard(&request.encodes[i].log);
}

/** Waits for nothing, as a decoder may be stuck on a pipe or in a driver. */
static void stop(int number)
{
    discard_logs(); // NOLINT(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): only unlink()
    _Exit(EXIT_SIGNAL + number);
}

static void handle_signals(void (*handler)(int))
{
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
#ifdef SIGHUP
    if (signal(SIGHUP, handler) == SIG_IGN) // under nohup
        signal(SIGHUP, SIG_IGN);
#endif
#ifdef SIGPIPE
    signal(SIGPIPE, handler);
#endif
}

static int prepare_logs(void)
{
    const unsigned token = av_get_random_seed();
    int ret              = 0;

    for (int i = 0; i < request.nb_encodes && ret >= 0; i++)
        if (request.encodes[i].log.path)
            ret = score_log_prepare(&request.encodes[i].log, token);
    return ret;
}

static void publish_logs(void)
{
    for (ScoreEncode *e = request.encodes; e < request.encodes + request.nb_encodes; e++) {
        int ret;

        if (!e->log.path || !score_was_scored(&e->result))
            continue;
        score_messages_route(&e->result.messages);
        if ((ret = score_log_publish(&e->log)) < 0)
            e->result.status = ret;
        score_messages_route(NULL);
    }
}

static void *probe(void *unused)
{
    score_probe(&request);
    return NULL;
}

/** Both take their time, so they are done side by side. */
static int open_files_and_device(ScoreDevices *devices)
{
    pthread_t thread;
    const int threaded = !pthread_create(&thread, NULL, probe, NULL);
    const int ret      = score_devices_open(devices, request.backend);

    if (threaded)
        pthread_join(thread, NULL);
    else
        probe(NULL);
    return ret;
}

static int report(void)
{
    const char *log = request.encodes[0].log.path;
    int failed = request.source.messages.errors.count, missed = 0;

    publish_logs();
    score_print_remarks(&request);
    if (request.json)
        score_print_json(&request);
    else if (!log || strcmp(log, "-"))
        score_print_table(&request);
    for (int i = 0; i < request.nb_encodes; i++) {
        failed |= !score_was_scored(&request.encodes[i].result);
        missed |= request.encodes[i].result.status == SCORE_GATE_MISSED;
    }
    return failed ? EXIT_FAILED : missed ? EXIT_GATE_MISSED : 0;
}

static int run(ScoreDevices *devices)
{
    int ret;

    if (request.list_devices) {
        if (score_devices_open(devices, request.backend) < 0)
            return EXIT_FAILED;
        score_devices_open_all(devices);
        score_print_devices(devices, request.json);
        return 0;
    }
    for (int i = 0; i < request.nb_encodes; i++)
        if (score_check_options(&request.encodes[i]) < 0)
            return EXIT_USAGE;
    if ((ret = prepare_logs()) < 0)
        return ret == AVERROR(EEXIST) ? EXIT_USAGE : EXIT_FAILED;
    handle_signals(stop);

    if (open_files_and_device(devices) < 0)
        return EXIT_FAILED;
    if (!request.source.first) {
        score_print_remarks(&request);
        return EXIT_FAILED;
    }
    if ((ret = score_all(&request, devices)) < 0) {
        score_say("%s.", av_err2str(ret));
        return EXIT_FAILED;
    }
    return report();
}

static int score_main(int argc, char **argv)
{
    ScoreDevices devices = { 0 };
    int status;

    score_messages_init();
    status = score_parse_arguments(&request, argc, argv);
    status = status >= 0 ? run(&devices) : status == AVERROR_EXIT ? 0 : EXIT_USAGE;
    if (fflush(stdout) || ferror(stdout)) {
        score_say("Cannot write to standard output.");
        status = EXIT_FAILED;
    }

    discard_logs();
    handle_signals(SIG_DFL);
    for (int i = 0; i < request.nb_encodes; i++) {
        score_file_uninit(&request.encodes[i].file);
        score_log_uninit(&request.encodes[i].log);
        score_encode_uninit(&request.encodes[i]);
    }
    score_file_uninit(&request.source);
    av_free(request.encodes);
    score_devices_close(&devices);
    return status;
}

#if HAVE_COMMANDLINETOARGVW && defined(_WIN32)
/** Windows gives main() its arguments in a legacy code page, but FFmpeg's paths are UTF-8. */
int main(void)
{
    const UINT code_page = GetConsoleOutputCP();
    int argc = 0, converted = 0, status = EXIT_FAILED;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    char **argv    = wide ? av_calloc(argc + 1, sizeof(*argv)) : NULL;

    while (argv && converted < argc && !wchartoutf8(wide[converted], &argv[converted]))
        converted++;
    if (argv && converted == argc) {
        SetConsoleOutputCP(CP_UTF8);
        status = score_main(argc, argv);
        SetConsoleOutputCP(code_page);
    } else {
        fputs("Cannot read the command line.\n", stderr);
    }

    while (converted)
        av_free(argv[--converted]);
    av_free(argv);
    LocalFree(wide);
    return status;
}
#else
int main(int argc, char **argv)
{
    return score_main(argc, argv);
}
#endif
