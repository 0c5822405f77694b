#include "load/histogram.h"

#include <math.h>

#include "common/clock.h"

// Values below 2^11 have a slot each; every further power of two doubles the slots' width.
static int slot_of(int64_t value) {
  int width_bits = 63 - __builtin_clzll(value | 1 << HISTOGRAM_SLOT_BITS) - HISTOGRAM_SLOT_BITS;
  return (width_bits << HISTOGRAM_SLOT_BITS) + (int)(value >> width_bits);
}

static int64_t lowest_in(int slot) {
  int width_bits = (int)later((slot >> HISTOGRAM_SLOT_BITS) - 1, 0);
  return (int64_t)(slot - (width_bits << HISTOGRAM_SLOT_BITS)) << width_bits;
}

static int64_t highest_in(int slot) {
  return lowest_in(slot + 1) - 1;
}

static double distance_from(double mean, int slot) {
  return fabs((lowest_in(slot) + highest_in(slot)) / 2.0 - mean);
}

void histogram_record(struct histogram *histogram, int64_t value, uint64_t count) {
  value = earlier(later(value, 0), HISTOGRAM_HIGHEST);
  if (value < histogram->min || !histogram->total)
    histogram->min = value;
  if (value > histogram->max)
    histogram->max = value;
  histogram->counts[slot_of(value)] += count;
  histogram->total += count;
  histogram->sum += (double)value * count;
}

void histogram_add(struct histogram *sum, const struct histogram *part) {
  if (!part->total)
    return;
  sum->min = sum->total ? earlier(sum->min, part->min) : part->min;
  sum->max = later(sum->max, part->max);
  sum->total += part->total;
  sum->sum += part->sum;
  for (int slot = slot_of(part->min); slot <= slot_of(part->max); slot++)
    sum->counts[slot] += part->counts[slot];
}

int64_t histogram_percentile(const struct histogram *histogram, double percent) {
  // The small step down keeps a rounding error from moving a whole rank up by one.
  double rank = fmax(1, ceil(percent / 100 * histogram->total * (1 - 1e-14)));
  uint64_t seen = 0;
  for (int slot = slot_of(histogram->min); slot <= slot_of(histogram->max); slot++) {
    seen += histogram->counts[slot];
    if (seen >= rank)
      return earlier(highest_in(slot), histogram->max);
  }
  return 0;
}

double histogram_mean(const struct histogram *histogram) {
  return histogram->total ? histogram->sum / histogram->total : 0;
}

double histogram_deviation(const struct histogram *histogram) {
  if (histogram->min == histogram->max)
    return 0;
  double mean = histogram_mean(histogram), squares = 0;
  for (int slot = 0; slot < HISTOGRAM_SLOTS; slot++)
    squares += histogram->counts[slot] * pow(distance_from(mean, slot), 2);
  return sqrt(squares / (histogram->total - 1));
}

double histogram_percent_within_deviation(const struct histogram *histogram) {
  if (histogram->min == histogram->max)
    return histogram->total ? 100 : 0;
  double mean = histogram_mean(histogram), deviation = histogram_deviation(histogram);
  uint64_t within = 0;
  for (int slot = 0; slot < HISTOGRAM_SLOTS; slot++)
    if (distance_from(mean, slot) <= deviation)
      within += histogram->counts[slot];
  return 100.0 * within / histogram->total;
}
