// Finds which polygons meet from their geometry alone. Tiles, files and cuts therefore store no
// neighbours, and cannot get them wrong.
#include "nav/mesh/bins.h"
#include "nav/mesh/sheet.h"

// Bounds the work on a heap of coincident edges, which no real mesh has.
enum { MOST_RIVALS = 512, MOST_JOINTS = 4096 };

typedef struct open_edge {
  kp_plan from, to;
  double length;
  int polygon;
  int joints, joint_count; // The first of a list in order along the edge, or -1.
} open_edge;

// A stretch of an open edge that meets another polygon.
typedef struct joint {
  kp_plan from, to;
  double start, end; // In metres along the edge.
  int across, next;
} joint;

typedef struct stitching {
  const kp_sheet *sheet;
  float rise;
  open_edge *edges;
  kp_plan_box *boxes;
  joint *joints;
} stitching;

static void list_open_edges(stitching *work) {
  const kp_sheet *sheet = work->sheet;
  for (int index = 0; index < kp_array_count(sheet->polygons); index++) {
    const kp_polygon *polygon = &sheet->polygons[index];
    for (int corner = polygon->first; corner < polygon->first + polygon->count; corner++) {
      if (sheet->corners[corner].across != KP_OPEN) continue;
      kp_plan from = sheet->corners[corner].point;
      kp_plan to = sheet->corners[kp_polygon_next(polygon, corner)].point;
      arrput(work->edges, ((open_edge){from, to, kp_plan_distance(from, to), index, -1, 0}));
      arrput(work->boxes, kp_plan_box_grown(kp_plan_box_around(from, to), KP_STITCH_TOLERANCE));
    }
  }
}

static double distance_along(const open_edge *edge, kp_plan point) {
  return kp_plan_dot(kp_plan_minus(point, edge->from), kp_plan_minus(edge->to, edge->from)) /
         edge->length;
}

static bool is_on_line(const open_edge *edge, kp_plan point) {
  return fabs(kp_plan_side(edge->from, edge->to, point)) <= KP_STITCH_TOLERANCE * edge->length;
}

static bool meet_at(const stitching *work, const open_edge *a, const open_edge *b, kp_plan point) {
  if (!is_on_line(a, point) || !is_on_line(b, point)) return false;
  const kp_polygon *polygons = work->sheet->polygons;
  return fabsf(kp_ground_height(&polygons[a->polygon].ground, point) -
               kp_ground_height(&polygons[b->polygon].ground, point)) <= work->rise;
}

// The joint after which a new one belongs: -1 for the front, or -2 if its stretch is taken.
static int place_for(const stitching *work, const open_edge *edge, const joint *new_joint) {
  if (edge->joint_count == MOST_JOINTS) return -2;
  int previous = -1;
  for (int at = edge->joints; at >= 0; at = work->joints[at].next) {
    if (work->joints[at].start >= new_joint->end - KP_STITCH_TOLERANCE) break;
    if (work->joints[at].end > new_joint->start + KP_STITCH_TOLERANCE) return -2;
    previous = at;
  }
  return previous;
}

static void insert(stitching *work, open_edge *edge, joint new_joint, int previous) {
  int *link = previous < 0 ? &edge->joints : &work->joints[previous].next;
  new_joint.next = *link;
  *link = kp_array_count(work->joints);
  edge->joint_count++;
  arrput(work->joints, new_joint);
}

static void join(stitching *work, open_edge *a, open_edge *b) {
  if (a->polygon == b->polygon || a->length <= KP_STITCH_TOLERANCE ||
      b->length <= KP_STITCH_TOLERANCE)
    return;
  if (kp_plan_dot(kp_plan_minus(a->to, a->from), kp_plan_minus(b->to, b->from)) >= 0) return;
  kp_plan from = distance_along(a, b->to) > 0 ? b->to : a->from;
  kp_plan to = distance_along(a, b->from) < a->length ? b->from : a->to;
  joint on_a = {from, to, distance_along(a, from), distance_along(a, to), b->polygon, -1};
  if (on_a.end - on_a.start <= KP_STITCH_TOLERANCE) return;
  if (!meet_at(work, a, b, from) || !meet_at(work, a, b, to)) return;
  joint on_b = {to, from, distance_along(b, to), distance_along(b, from), a->polygon, -1};
  int place_on_a = place_for(work, a, &on_a), place_on_b = place_for(work, b, &on_b);
  if (place_on_a < -1 || place_on_b < -1) return;
  insert(work, a, on_a, place_on_a);
  insert(work, b, on_b, place_on_b);
}

static bool are_twins(const open_edge *a, const open_edge *b) {
  return a->from.x == b->to.x && a->from.z == b->to.z && a->to.x == b->from.x &&
         a->to.z == b->from.z;
}

static bool is_all_joined(const stitching *work, const open_edge *edge) {
  if (edge->joint_count != 1) return false;
  const joint *only = &work->joints[edge->joints];
  return only->end - only->start >= edge->length - KP_STITCH_TOLERANCE;
}

static void join_in_cell(stitching *work, const kp_bins *bins, int cell, bool twins_only) {
  int end = bins->starts[cell + 1];
  for (int i = bins->starts[cell]; i < end; i++) {
    int first = bins->items[i];
    open_edge *a = &work->edges[first];
    for (int j = i + 1; j < end && j < i + MOST_RIVALS && !is_all_joined(work, a); j++) {
      int second = bins->items[j];
      open_edge *b = &work->edges[second];
      if (twins_only ? are_twins(a, b)
                     : kp_plan_boxes_overlap(work->boxes[first], work->boxes[second])) {
        join(work, a, b);
      }
    }
  }
}

static void add_pieces(kp_corner **corners, const stitching *work, const open_edge *edge) {
  kp_plan point = edge->from;
  double reached = 0;
  for (int at = edge->joints; at >= 0; at = work->joints[at].next) {
    const joint *piece = &work->joints[at];
    if (piece->start > reached + KP_STITCH_TOLERANCE) {
      arrput(*corners, ((kp_corner){point, KP_OPEN}));
      point = piece->from;
    }
    arrput(*corners, ((kp_corner){point, piece->across}));
    point = piece->to;
    reached = piece->end;
  }
  if (edge->joints < 0 || reached < edge->length - KP_STITCH_TOLERANCE) {
    arrput(*corners, ((kp_corner){point, KP_OPEN}));
  }
}

static void rewrite_corners(kp_sheet *sheet, const stitching *work) {
  kp_corner *corners = NULL;
  arrsetcap(corners, arrlenu(sheet->corners) + 16);
  const open_edge *edge = work->edges;
  for (int index = 0; index < kp_array_count(sheet->polygons); index++) {
    kp_polygon *polygon = &sheet->polygons[index];
    int first = kp_array_count(corners);
    for (int i = 0; i < polygon->count; i++) {
      kp_corner corner = sheet->corners[polygon->first + i];
      if (corner.across == KP_OPEN)
        add_pieces(&corners, work, edge++);
      else
        arrput(corners, corner);
    }
    polygon->first = first;
    polygon->count = kp_array_count(corners) - first;
  }
  arrfree(sheet->corners);
  sheet->corners = corners;
}

void kp_sheet_stitch(kp_sheet *sheet, float rise) {
  stitching work = {.sheet = sheet, .rise = rise};
  list_open_edges(&work);
  if (!work.edges) return;
  kp_bins bins = {0};
  kp_bins_fit(&bins, work.boxes, kp_array_count(work.edges), 0.5);
  // Twins go first, so that an edge is never joined past a sliver to the polygon behind it.
  for (int pass = 0; pass < 2; pass++) {
    for (int cell = 0; cell < bins.columns * bins.rows; cell++) {
      join_in_cell(&work, &bins, cell, pass == 0);
    }
  }
  rewrite_corners(sheet, &work);
  kp_bins_free(&bins);
  arrfree(work.edges);
  arrfree(work.boxes);
  arrfree(work.joints);
}
