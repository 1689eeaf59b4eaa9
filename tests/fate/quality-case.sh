#!/bin/sh
# Usage: quality-case.sh cpu|cuda|vulkan CASE REFERENCE FFMPEG [OPTION...]
#
# Prints the scores of a case. One that is within tolerance of the same line of REFERENCE is
# printed as it stands there, so that a plain diff judges every back end by the one file.
set -efu
backend=$1 name=$2 reference=$3
shift 3

definition=$(sh "$(dirname "$0")/quality-cases.sh" "$name")
read -r dist ref options <<END
$definition
END

filter=quality upload=null
if [ "$backend" != cpu ]; then
    filter=quality_$backend upload=hwupload
    set -- "$@" -init_hw_device "$backend"
fi

# Not in a pipeline, which would hide the exit status.
scores=$("$@" -nostdin -nostats -noauto_conversion_filters -lavfi \
    "$dist,${upload}[d];$ref,${upload}[r];[d][r]$filter=$options,metadata=print:file=-" -f null -)

printf '%s\n' "$scores" | tr -d '\r' | awk -F= -v reference="$reference" '
    function tolerance(key) {
        return key ~ /psnr_hvs/ ? 1e-5 : key ~ /ssim/ ? 2e-6 : 0
    }
    # Decibels magnify an error without bound near 1, so they are compared as scores.
    function linear(key, value) {
        return key ~ /ssim_db/ ? 1 - 10 ^ (-value / 10) : value
    }
    (getline line < reference) > 0 && split(line, expected) == 2 && $1 == expected[1] &&
    $2 ~ /^-?[0-9]+\.[0-9]+$/ {
        difference = linear($1, $2) - linear($1, expected[2])
        if (difference <= tolerance($1) && -difference <= tolerance($1))
            $0 = line
    }
    { print }'
