//! The viewer's use of the camera: timed keys, tours and walking.

use crate::support::{Files, block, floor, wall};
use abtview::camera::{FlySettings, Pose};
use abtview::glam::{Vec2, Vec3};
use abtview::internals::{Movement, Pilot, Session, Tour, Walker};
use fastrand::Rng;
use std::time::{Duration, Instant};

const FORWARD: Movement = Movement::Travel(Vec3::Z);
const RIGHT: Movement = Movement::Travel(Vec3::X);

#[derive(Clone, Copy)]
enum Input {
    Press(Movement),
    Release(Movement),
    Mouse(Vec2),
    End,
}

/// Input at a moment, in milliseconds.
struct Event(u64, Input);

struct Flight {
    pose: Pose,
    distance: f32,
}

/// Plays timed input to the window's own pilot on a fake clock, in frames of the given lengths.
fn play(session: &mut Session, script: &[Event], mut frame: impl FnMut() -> Duration) -> Flight {
    let start = Instant::now();
    let (mut next_frame, mut distance) = (start, 0.0);
    let mut catch_up = |session: &mut Session, now| {
        let before = session.pilot.pose().eye;
        session.catch_up(now);
        distance += before.distance(session.pilot.pose().eye);
    };
    for &Event(time, input) in script {
        let now = start + Duration::from_millis(time);
        while next_frame < now {
            catch_up(session, next_frame);
            next_frame += frame();
        }
        catch_up(session, now);
        match input {
            Input::Press(key) => session.pilot.keys.press(key, now),
            Input::Release(key) => session.pilot.keys.release(key, now),
            Input::Mouse(angles) => session.pilot.turn(angles),
            Input::End => {}
        }
    }
    Flight { pose: session.pilot.pose(), distance }
}

fn fly(script: &[Event], frame: impl FnMut() -> Duration) -> Flight {
    let mut session = Files::obj(floor(1.0)).session();
    session.pilot = Pilot::new(&Pose::default(), FlySettings::new(10.0, 0.1), 0.0);
    play(&mut session, script, frame)
}

fn script() -> [Event; 9] {
    let left = Movement::Turn(Vec2::X);
    [
        Event(0, Input::Press(FORWARD)),
        Event(730, Input::Press(left)),
        Event(1207, Input::Mouse(Vec2::new(-0.4, 0.3))),
        Event(1611, Input::Release(left)),
        Event(2111, Input::Press(RIGHT)),
        Event(2345, Input::Mouse(Vec2::new(0.25, -0.1))),
        Event(2700, Input::Release(FORWARD)),
        Event(2903, Input::Release(RIGHT)),
        Event(3050, Input::End),
    ]
}

fn at_rate(rate: f64) -> impl FnMut() -> Duration {
    move || Duration::from_secs_f64(1.0 / rate)
}

#[test]
fn the_same_input_ends_at_the_same_pose_at_any_frame_rate() {
    let expected = fly(&script(), at_rate(240.0));
    assert!(expected.distance > 25.0 && expected.pose.yaw > 1.0 && expected.pose.pitch > 0.15);
    let mut random = Rng::with_seed(1);
    let uneven = || Duration::from_micros(random.u64(100..400_000));
    for Flight { pose, .. } in [fly(&script(), at_rate(5.0)), fly(&script(), at_rate(30.0)), fly(&script(), uneven)] {
        assert!(pose.eye.distance(expected.pose.eye) <= expected.distance * 1e-4);
        assert!(pose.forward().distance(expected.pose.forward()) <= 1e-4);
    }
}

/// A window sees an event only when a frame ends.
#[test]
fn input_that_is_seen_a_frame_late_costs_no_more_than_that_lateness() {
    let on_time = fly(&script(), at_rate(1000.0));
    for frame_ms in [4, 16, 50] {
        let rounded = script().map(|Event(time, input)| Event(time.next_multiple_of(frame_ms), input));
        let late = fly(&rounded, || Duration::from_millis(frame_ms));
        assert!(late.pose.eye.distance(fly(&rounded, at_rate(1000.0)).pose.eye) <= on_time.distance * 1e-4);
        // A frame's worth of travel, and of the turning key's 1.6 radians a second over the whole way.
        let allowed = frame_ms as f32 / 1e3 * (10.0 + 1.6 * on_time.distance);
        assert!(late.pose.eye.distance(on_time.pose.eye) <= allowed, "{frame_ms} ms");
    }
}

#[test]
fn a_tour_passes_through_its_stops_without_a_jump_or_a_dip() {
    let stops = [[0.0, 1.0, 0.0, 3.0], [5.0, 1.0, 0.0, -3.0], [5.0, 9.0, 4.0, 1.0]].map(|[x, y, z, yaw]| Pose {
        eye: Vec3::new(x, y, z),
        yaw,
        pitch: 0.0,
    });
    let tour = Tour::new(stops).unwrap();
    let path: Vec<Pose> = (0..=1000).map(|step| tour.pose_at(f64::from(step) / 1000.0)).collect();
    assert_eq!([path[0].eye, path[500].eye, path[1000].eye], stops.map(|stop| stop.eye));
    assert!(path.windows(2).all(|pair| pair[0].eye.distance(pair[1].eye) < 0.04
        && (pair[0].yaw - pair[1].yaw).abs() < 0.01
        && pair[1].eye.y >= 1.0));
}

/// Drops from a height of 4, and then holds `keys` from the first second until `until`.
fn walk(obj: &str, keys: &[Movement], until: u64, speed: f32, rate: f64) -> Vec3 {
    let mut session = Files::obj(obj).session();
    let speed = speed * session.world.extent.speed() / (Walker::PACE * 1.7);
    session.pilot = Pilot::new(&Pose { eye: Vec3::Y * 4.0, ..Pose::default() }, FlySettings::new(speed, 0.1), 0.0);
    session.pilot.walker = Some(Walker::new(1.7));
    let presses = keys.iter().map(|&key| Event(1000, Input::Press(key)));
    let releases = keys.iter().map(|&key| Event(until, Input::Release(key)));
    let script: Vec<Event> = presses.chain(releases).chain([Event(until + 1000, Input::End)]).collect();
    play(&mut session, &script, at_rate(rate)).pose.eye
}

#[test]
fn walking_falls_climbs_stairs_and_slides_alike_at_any_frame_rate() {
    let stairs: String =
        (1..=5).map(|step| block([-30.0, 0.0, -12.0], [30.0, 0.2 * step as f32, -2.0 - 0.3 * step as f32])).collect();
    let level = floor(40.0) + &stairs + &wall([-30.0, 30.0], [0.0, 5.0], -8.0);
    let [slow, fast] = [5.0, 240.0].map(|rate| walk(&level, &[FORWARD, RIGHT], 6000, 3.0, rate));
    assert!(slow.distance(fast) < 0.01);
    assert!((slow.y - 2.7).abs() < 0.01, "on top of the stairs: {slow}");
    assert!((-8.0..-7.5).contains(&slow.z) && slow.x > 7.0, "along the wall: {slow}");
}

#[test]
fn no_speed_tunnels_through_a_thin_wall_at_three_frames_a_second() {
    let end = walk(&(floor(40.0) + &wall([-30.0, 30.0], [0.0, 9.0], -8.0)), &[FORWARD], 4000, 5000.0, 3.0);
    assert!((-8.0..-7.5).contains(&end.z) && (end.y - 1.7).abs() < 0.01, "{end}");
}

#[test]
fn a_ledge_higher_than_a_step_is_a_wall() {
    let end = walk(&(floor(40.0) + &block([-9.0, 0.0, -20.0], [9.0, 1.0, -5.0])), &[FORWARD], 6000, 3.0, 30.0);
    assert!(end.z > -5.0 && (end.y - 1.7).abs() < 0.01, "{end}");
}
