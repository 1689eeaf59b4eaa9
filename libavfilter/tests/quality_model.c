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
 * The reader of model files and the prediction. The models here are made up.
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/error.h"
#include "libavutil/lfg.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/model/json.h"
#include "libavfilter/quality/model/model.h"

#define SVM(body)                                                                                  \
    "\"model\": \"svm_type nu_svr\\nkernel_type rbf\\ngamma 0.5\\nnr_class 2\\n" body "\""
#define DICT(body, rest)                                                                           \
    "{\"model_dict\": {\"model_type\": \"LIBSVMNUSVR\", \"norm_type\": \"linear_rescale\",\n"      \
    "\"feature_names\": [\"speed_chroma\", \"adm3\"], \"slopes\": [0.01, 0.5, 2],\n"               \
    "\"intercepts\": [-0.25, 0, -1], " SVM(body) rest "}}"
#define TERMS       "total_sv 3\\nrho -0.125\\nSV\\n1 1:0.5 2:1 \\n-0.5 2:-2.5e-1 \\n0.25 \\n"
#define MODEL(rest) DICT(TERMS, rest)

/** A member of a collection whose result is 100 * (0.25 - rho) whatever the inputs. */
#define CONSTANT(rho) DICT("total_sv 1\\nrho " #rho "\\nSV\\n0 1:1\\n", ", \"score_clip\": [0, 60]")

static const char full_model[] =
    MODEL(", \"feature_opts_dicts\": [{}, {\"a\": 1.5, \"b\": true, \"c\": \"\\u0041\\/\"}],\n"
          "\"chroma_correction_parameter\": 4, \"score_clip\": [0, 100], \"unknown\": [null, {}],\n"
          "\"score_transform\": {\"enabled\": true, \"p0\": 1, \"p1\": 0.5, \"p2\": null,\n"
          "\"knots\": [[0, 0], [10, 20], [20, 25]], \"out_lte_in\": \"true\"}");
static const char collection[] = "{\"2\": " CONSTANT(-0.25) ", \"0\": " CONSTANT(
    0.125) ", \"1\": " CONSTANT(0) ", \"3\": " CONSTANT(-0.5) "}";

static AVLFG lfg;
static char message[1024];
static int failures;

static void keep_message(void *context, int level, const char *format, va_list args)
{
    vsnprintf(message, sizeof(message), format, args);
}

static double random_in(double low, double high)
{
    return low + (high - low) * (av_lfg_get(&lfg) / 0x1p32);
}

static void expect(const char *what, double got, double wanted, double tolerance)
{
    if (!(fabs(got - wanted) <= tolerance)) {
        printf("%s: %.17g instead of %.17g\n", what, got, wanted);
        failures++;
    }
}

/** Any text is either refused with a message, or gives finite scores. */
static int predict(const char *text, size_t size, int flags, const double *inputs, double *scores)
{
    QualityModel model = { 0 };
    int ret;

    message[0] = 0;
    ret        = ff_quality_model_parse(&model, NULL, "test", text, size, flags);
    av_assert0(ret >= 0 || (ret == AVERROR_INVALIDDATA && message[0]));
    if (ret >= 0) {
        ff_quality_model_predict(&model, inputs, scores);
        for (int i = 0; i < ff_quality_model_nb_scores(&model); i++)
            av_assert0(isfinite(scores[i]));
    }
    ff_quality_model_uninit(&model);
    return ret;
}

static double score_of(const char *text, int flags, double chroma, double detail)
{
    double scores[QUALITY_MODEL_MAX_SCORES];

    return predict(text, strlen(text), flags, (double[]){ chroma, detail }, scores) < 0 ? NAN
                                                                                        : scores[0];
}

/** TERMS, written out. */
static double plain_score(double chroma, double detail)
{
    const double x = 0.5 * chroma, y = 2 * detail - 1;

    return (exp(-0.5 * (pow(x - 0.5, 2) + pow(y - 1, 2))) -
            0.5 * exp(-0.5 * (x * x + pow(y + 0.25, 2))) + 0.25 * exp(-0.5 * (x * x + y * y)) +
            0.125 + 0.25) /
           0.01;
}

static void check_regression(void)
{
    for (int i = 0; i < 500; i++) {
        const double range = pow(10, random_in(-1, 3));
        const double x = random_in(-range, range), y = random_in(-range, range);

        expect("regression", score_of(MODEL(""), 0, x, y), plain_score(x, y), 1e-12);
    }
}

static void check_score_maps(void)
{
    const int enable = QUALITY_MODEL_ENABLE_TRANSFORM;
    const double v   = plain_score(1, 1); // about 130
#define TRANSFORM(members) MODEL(", \"score_transform\": {" members "}")
    const struct {
        const char *text;
        int flags;
        double wanted;
    } cases[] = {
        { MODEL(", \"score_clip\": [0, 110]"), 0, 110 },
        { MODEL(", \"score_clip\": [200, 300]"), 0, 200 },
        { MODEL(", \"score_clip\": [0, 110]"), QUALITY_MODEL_DISABLE_CLIP, v },
        { MODEL(", \"score_clip\": null"), enable, v },
        { TRANSFORM("\"p0\": 3, \"p2\": 0.001"), 0, v },
        { TRANSFORM("\"p0\": 3, \"p2\": 0.001"), enable, 3 + 0.001 * v * v },
        { TRANSFORM("\"p1\": 0.5, \"out_gte_in\": \"true\""), enable, v },
        { TRANSFORM("\"p1\": 0.5, \"out_gte_in\": \"false\""), enable, v / 2 },
        { TRANSFORM("\"p1\": 2, \"out_lte_in\": \"true\""), enable, v },
        { TRANSFORM("\"knots\": [[200, 0], [201, 2], [300, 3]]"), enable, 2 * (v - 200) },
        { TRANSFORM("\"knots\": [[0, 0], [100, 1], [200, 301], [300, 301]]"), enable, 3 * v - 299 },
        { full_model, 0, 20 + (1 + v / 2 - 10) / 2 },
        { "\xEF\xBB\xBF \r\n" MODEL("") "\r\n", 0, v },
    };

    for (int i = 0; i < FF_ARRAY_ELEMS(cases); i++)
        expect(cases[i].text, score_of(cases[i].text, cases[i].flags, 1, 1), cases[i].wanted,
               1e-11);
}

static void check_chroma_correction(void)
{
    const char *text = MODEL(", \"chroma_correction_parameter\": 4");

    expect("missing chroma", score_of(text, 0, 0, 0.75), plain_score(1, 0.75), 1e-12);
    expect("faint chroma", score_of(text, 0, 1e-9, 0.75), plain_score(1e-9, 0.75), 1e-12);
    expect("no correction", score_of(MODEL(""), 0, 0, 0.75), plain_score(0, 0.75), 1e-12);
}

static void check_collection(void)
{
    /* The samples are 25, 50 and 75, and the scale ends at 60. */
    const double wanted[] = { 12.5, 25, 50, 60, 50, 25 * sqrt(2.0 / 3), 26.25, 60 };
    double scores[QUALITY_MODEL_MAX_SCORES] = { 0 };

    predict(collection, strlen(collection), 0, (double[]){ 1, 1 }, scores);
    for (int i = 0; i < FF_ARRAY_ELEMS(wanted); i++)
        expect("collection", scores[i], wanted[i], 1e-9);
}

static void expect_refusal(const char *text, const char *reason)
{
    if (!isnan(score_of(text, 0, 1, 1)) || !strstr(message, reason)) {
        printf("'%s' is not in the message '%s' for %.500s\n", reason, message, text);
        failures++;
    }
}

static void check_refusals(void)
{
    static const char *const cases[][2] = {
        { "", "ends too soon" },
        { "{\"a\": \"b", "ends too soon" },
        { "\xFF\xFE{", "UTF-8" },
        { "{\n\"a\": 1,\n}", "line 3, a key" },
        { "[NaN]", "a value is expected" },
        { "[01]", "a comma" },
        { "[1.]", "a value is expected" },
        { "[\"\\x\"]", "unknown escape" },
        { "[\"\\u12\"]", "four hexadecimal" },
        { "[\"\\u0000\"]", "null character" },
        { "{} {}", "text follows" },
        { "[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]", "16 deep" },
        { "[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]", "no model_dict" },
        { "{\"0\": " MODEL("") ", \"2\": " MODEL("") "}", "member \"1\"" },
        { "{\"0\": " MODEL("") ", \"1\": " MODEL(", \"slopes\": [1, 1, 1]") "}", "same slopes" },
        { "{\"0\": " MODEL("") ", \"1\": " DICT("gamma 1\\n" TERMS, "") "}", "same gamma" },
        { MODEL(", \"model_type\": \"RANDOMFOREST\""), "RANDOMFOREST" },
        { MODEL(", \"norm_type\": \"clip_0to1\""), "norm_type" },
        { MODEL(", \"slopes\": [1, 1]"), "3 numbers" },
        { MODEL(", \"slopes\": [1, 1, 1e999]"), "3 numbers" },
        { MODEL(", \"slopes\": [0, 1, 1]"), "first slope" },
        { MODEL(", \"feature_names\": []"), "1 to 16" },
        { MODEL(", \"feature_opts_dicts\": [{}]"), "one object for each" },
        { MODEL(", \"feature_opts_dicts\": [{}, {\"a\": []}]"), "the option a" },
        { MODEL(", \"score_clip\": [1, 0]"), "score_clip" },
        { TRANSFORM("\"knots\": [[1, 0], [1, 2]]"), "knots" },
        { DICT("kernel_type linear\\n" TERMS, ""), "rbf" },
        { DICT("gamma -1\\n" TERMS, ""), "positive gamma" },
        { DICT("total_sv 1\\nSV\\n1\\n", ""), "rho" },
        { DICT("total_sv 99999\\nrho 0\\nSV\\n", ""), "32768" },
        { DICT("total_sv 2\\nrho 0\\nSV\\n1 1:1\\n", ""), "fewer" },
        { DICT(TERMS "1 1:1\\n", ""), "more support" },
        { DICT("total_sv 1\\nrho 0\\nSV\\n1 3:1\\n", ""), "indices" },
        { DICT("total_sv 1\\nrho 0\\nSV\\n1 0:1\\n", ""), "indices" },
        { DICT("total_sv 1\\nrho 0\\nSV\\n1 1:0,5\\n", ""), "index:value" },
    };
    AVBPrint long_list;

    for (int i = 0; i < FF_ARRAY_ELEMS(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);

    av_bprint_init(&long_list, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (int i = 0; i < QUALITY_JSON_MAX_VALUES; i++)
        av_bprintf(&long_list, "%c0", i ? ',' : '[');
    expect_refusal(long_list.str, "65536 values");
    av_bprint_finalize(&long_list, NULL);
}

static void check_numbers(void)
{
    for (int i = 0; i < 5000; i++) {
        const double number =
            ldexp(random_in(-1, 1) + random_in(0, 0x1p-32), (int)random_in(-80, 30));
        double parsed = NAN;
        char text[40];

        snprintf(text, sizeof(text), "%.17g", number);
        ff_quality_json_number(text, &parsed);
        expect(text, parsed, number, 0);
    }
}

/** Overwrites, cuts and repeats parts of a valid file. */
static void check_mutations(const char *original)
{
    static const char alphabet[]                = "{}[]\",:\\-+.e0123456789 \nutn";
    const double inputs[QUALITY_SVR_MAX_INPUTS] = { 0, 0.5 };
    double scores[QUALITY_MODEL_MAX_SCORES];
    int accepted = 0;

    for (int i = 0; i < 4000; i++) {
        size_t size = strlen(original);
        char *text  = av_strdup(original), *exact;

        av_assert0(text);
        for (int edits = 1 + av_lfg_get(&lfg) % 3; edits && size; edits--) {
            const size_t at = av_lfg_get(&lfg) % size, from = av_lfg_get(&lfg) % size;
            const size_t span = av_lfg_get(&lfg) % 12, length = FFMIN(span, size - FFMAX(at, from));
            const int kind = av_lfg_get(&lfg) % 16;

            if (kind == 0) {
                size = at;
            } else if (kind == 1) {
                text[at] = (char)av_lfg_get(&lfg);
            } else if (kind < 5) {
                memmove(text + at, text + from, length);
            } else if (kind < 8) {
                size -= length;
                memmove(text + at, text + at + length, size - at);
            } else {
                text[at] = alphabet[from % (sizeof(alphabet) - 1)];
            }
        }
        /* No slack, so that a sanitizer sees any read past the end. */
        text[size] = 0;
        exact      = av_memdup(text, size + 1);
        av_assert0(exact);
        accepted += predict(exact, size, 0, inputs, scores) >= 0;
        av_free(exact);
        av_free(text);
    }
    expect("share of mutations that stay valid", accepted / 4000.0, 0.3, 0.29);
}

int main(void)
{
    av_lfg_init(&lfg, 1);
    av_log_set_callback(keep_message);

    check_numbers();
    check_regression();
    check_score_maps();
    check_chroma_correction();
    check_collection();
    check_refusals();
    check_mutations(full_model);
    check_mutations(collection);
    return !!failures;
}
