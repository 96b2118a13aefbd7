// Overlaps, rays and sweeps beside Jolt, and how they scale.
//
//   queries [props | terrain | scale]
#include <malloc.h>

#include <cmath>
#include <string>

#include "measure.h"
#include "scene.h"

struct Side {
  Engine &engine;
  const Scene &scene;
  std::vector<float> answers = std::vector<float>(scene.queries.size());

  double run(Ask ask) {
    double start = kp_clock_thread_seconds();
    engine.answer(ask, scene.queries, answers.data());
    return kp_clock_thread_seconds() - start;
  }
};

struct Match {
  Side ours, peer;
  Ask ask;

  bench_times measure() {
    return bench_alternate(
        [](void *self) { return ((Match *)self)->ours.run(((Match *)self)->ask); },
        [](void *self) { return ((Match *)self)->peer.run(((Match *)self)->ask); }, this);
  }
};

static const char *const NAMES[] = {"overlap", "ray, 50 m", "sweep, 5 m"};

static void report_agreement(const Match &match) {
  int hits = 0;
  int disputed = 0;
  int apart = 0;
  float miss = match.ask == Ask::overlap ? 0 : -1;
  for (size_t i = 0; i < match.ours.answers.size(); i++) {
    float ours = match.ours.answers[i];
    float peers = match.peer.answers[i];
    hits += ours != miss;
    bool differs = match.ask == Ask::overlap ? ours != peers : (ours == miss) != (peers == miss);
    disputed += differs;
    apart += !differs && std::fabs(ours - peers) > 0.001F;
  }
  printf("  %d of %zu queries hit; %d differ in what they find, and %d in distance by over 1 mm\n",
         hits, match.ours.answers.size(), disputed, apart);
}

// Jolt is timed with its defaults, and its answers are taken with its exact settings.
static void compare(const char *name, const Scene &scene, Engine &ours, Ask ask) {
  auto peer = load_jolt(scene, false);
  Match match = {{ours, scene}, {*peer, scene}, ask};
  bench_report(name, "Jolt", match.measure(), 1e9 / (double)scene.queries.size(), "ns");
  load_jolt(scene, true)->answer(ask, scene.queries, match.peer.answers.data());
  report_agreement(match);
}

static void compare_props() {
  Scene scene = scattered_props(10000);
  auto ours = load_ours(scene);

  for (int ask = 0; ask < 3; ask++) compare(NAMES[ask], scene, *ours, Ask(ask));
}

static void compare_terrain() {
  Scene scene = rolling_terrain();

  auto mesh = load_ours(scene);
  compare("terrain ray, 50 m", scene, *mesh, Ask::ray);
  scene.as_height_field = true;
  compare("the same on a height field", scene, *load_ours(scene), Ask::ray);
  scene.queries.resize(10000);
  for (Query &query : scene.queries) query.origin.y += 1;
  compare("terrain sweep, 5 m", scene, *mesh, Ask::sweep);
}

static double heap_bytes() { return (double)(mallinfo2().uordblks + mallinfo2().hblkhd); }

static std::unique_ptr<Engine> load_and_weigh(const Scene &scene) {
  double before = heap_bytes();
  auto engine = load_ours(scene);
  float answer = 0;
  double start = kp_clock_thread_seconds();
  engine->answer(Ask::overlap, {scene.queries[0]}, &answer);
  printf("%zu bodies: %.0f bytes each with its own shape; the tree is built in %.1f ms\n",
         scene.props.size(), (heap_bytes() - before) / (double)scene.props.size(),
         1e3 * (kp_clock_thread_seconds() - start));
  return engine;
}

static void compare_scales() {
  Scene small = scattered_props(10000);
  Scene large = scattered_props(100000);
  auto few = load_and_weigh(small);
  auto many = load_and_weigh(large);
  for (int ask = 0; ask < 3; ask++) {
    bench_times times = Match{{*few, small}, {*many, large}, Ask(ask)}.measure();
    double scale = 1e9 / (double)small.queries.size();
    printf("%-12s %6.0f ns among 10,000, %6.0f ns among 100,000: %.2f times as long\n", NAMES[ask],
           times.ours * scale, times.peer * scale, times.peer / times.ours);
  }
}

int main(int count, char **arguments) {
  std::string only = count > 1 ? arguments[1] : "";
  if (count > 2 || !(only.empty() || only == "props" || only == "terrain" || only == "scale")) {
    fprintf(stderr, "usage: queries [props | terrain | scale]\n");
    return 2;
  }
  if (only.empty() || only == "props") compare_props();
  if (only.empty() || only == "terrain") compare_terrain();
  if (only.empty() || only == "scale") compare_scales();
  return 0;
}
