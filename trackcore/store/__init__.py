"""The archive's database, which is the only truth: every other file can be made again from it.

- A *camera* is one view, with a picture, a time zone and a clock offset. It may have a *ground*: a
  transform from picture fractions to metres. A camera that was made for tracks in metres is a
  *plan*.
- A *video* is known by its SHA-256, and keeps its id when it grows. It has a *location* for each
  copy. It records its frame times, and the *recipe* of its one set of tracks: the detector,
  tracker, weights, parameters and pipeline version. If the camera moves, the video keeps its
  *poses*: times, each with a transform to the picture. A table that was imported without footage
  stands in for a video.
- A *track* has a class, features, a *look*, and a *segment* for each video that it crosses.
  `points` has the bytes of a segment.
- A *tentative* track gets nowhere within its video, but is in view at its start or end. It waits
  apart from the others, for the video beside it to show that it is part of a track.
- A track's *ids* belong to its segments, so they last when tracks are joined or come apart
  (`aliases`). When tracks are replaced, `trackcore.correspondence` finds each object again. An id
  is never used again. A track's *serial* is new each time that it is written.
- Each write raises the *revision* under a lock, and logs the serials that it added and removed. The
  search index follows that log.
- Labels, marks, checks and route corrections hold only an id. While that id is lost, an *anchor*
  keeps the track's boxes.
- A *correction* splits, joins or drops stored tracks. It keeps the boxes on each side of its seam,
  by which it is made again when tracks are replaced or linked anew (`correcting`).
- An *arrival* is a video at a length, logged once. A saved search that is set as an *alert* has a
  cursor in that log, and its stored alerts are also the queue of what is to be posted (`alerts`).

Nothing is loaded with pickle or names code to run. A classifier is kept as its examples and fitted
again, and a trained detector is kept as safetensors.
"""
