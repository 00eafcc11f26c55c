use crate::support::{Files, block, floor, wall};
use abtview::camera::Pose;
use abtview::glam::{Vec2, Vec3};
use abtview::internals::{Controls, FlyCamera, FlySettings, Motion, Tour, Walker};
use fastrand::Rng;
use std::time::Duration;

/// Controls that are held until a moment, in milliseconds.
struct Hold(u64, Vec3, Vec2);

/// Plays timed input in frames of the given lengths, and returns the last pose and the distance flown.
fn play(
    start: Pose,
    script: &[Hold],
    speed: f32,
    mut motion: Option<&mut dyn Motion>,
    mut frame: impl FnMut() -> Duration,
) -> (Pose, f32) {
    let (mut camera, mut now, mut frame_end, mut flown) = (FlyCamera::new(&start), Duration::ZERO, Duration::ZERO, 0.0);
    for &Hold(until, travel, turn) in script {
        let until = Duration::from_millis(until);
        while now < until {
            if frame_end == now {
                frame_end += frame();
            }
            let (next, before) = (frame_end.min(until), camera.pose().eye);
            camera.advance(
                next - now,
                &Controls { travel, turn },
                &FlySettings { speed, smoothing: 0.1 },
                motion.as_mut().map(|motion| &mut **motion as _),
            );
            (now, flown) = (next, flown + before.distance(camera.pose().eye));
        }
    }
    (camera.pose(), flown)
}

fn at_rate(rate: f64) -> impl FnMut() -> Duration {
    move || Duration::from_secs_f64(1.0 / rate)
}

#[test]
fn the_same_input_ends_at_the_same_pose_at_any_frame_rate() {
    let script = [
        Hold(730, Vec3::Z, Vec2::ZERO),
        Hold(2111, Vec3::Z, Vec2::new(1.3, 0.3)),
        Hold(2903, Vec3::new(1.0, 1.0, 0.0), Vec2::NEG_X),
        Hold(3050, Vec3::ZERO, Vec2::ZERO),
    ];
    let fly = |frame: &mut dyn FnMut() -> Duration| play(Pose::default(), &script, 10.0, None, frame);
    let (expected, flown) = fly(&mut at_rate(240.0));
    assert!(flown > 25.0 && expected.yaw > 0.5);
    let mut random = Rng::with_seed(1);
    for (pose, _) in
        [fly(&mut at_rate(5.0)), fly(&mut at_rate(30.0)), fly(&mut || Duration::from_micros(random.u64(100..400_000)))]
    {
        assert!(pose.eye.distance(expected.eye) <= flown * 1e-4);
        assert!(pose.forward().distance(expected.forward()) <= 1e-4);
    }
}

#[test]
fn a_turn_is_smoothed_exponentially_and_comes_to_rest() {
    for (smoothing, expected) in [(0.2, 1.0 - (-1.0_f32).exp()), (0.0, 1.0)] {
        let (mut camera, settings) = (FlyCamera::new(&Pose::default()), FlySettings { speed: 1.0, smoothing });
        camera.turn(Vec2::X);
        camera.advance(Duration::from_millis(200), &Controls::default(), &settings, None);
        assert!((camera.pose().yaw - expected).abs() < 1e-4);
        camera.advance(Duration::from_secs(3), &Controls::default(), &settings, None);
        assert!(camera.is_at_rest());
    }
}

#[test]
fn looking_straight_down_puts_minus_z_at_the_top() {
    let up = Pose::looking_at(Vec3::Y, Vec3::ZERO).rotation() * Vec3::Y;
    assert!(up.distance(Vec3::NEG_Z) < 1e-6);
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

fn walk(obj: &str, script: &[Hold], speed: f32, rate: f64) -> Vec3 {
    let (world, mut walker) = (Files::obj(obj).world(), Walker::new(1.7));
    play(
        Pose { eye: Vec3::new(0.0, 4.0, 0.0), ..Pose::default() },
        script,
        speed,
        Some(&mut walker.motion(&world)),
        at_rate(rate),
    )
    .0
    .eye
}

#[test]
fn walking_falls_climbs_stairs_and_slides_alike_at_any_frame_rate() {
    let stairs: String =
        (1..=5).map(|step| block([-30.0, 0.0, -12.0], [30.0, 0.2 * step as f32, -2.0 - 0.3 * step as f32])).collect();
    let level = floor(40.0) + &stairs + &wall([-30.0, 30.0], [0.0, 5.0], -8.0);
    let script = [
        Hold(1000, Vec3::ZERO, Vec2::ZERO),
        Hold(6000, Vec3::new(0.5, 0.0, 0.85), Vec2::ZERO),
        Hold(7000, Vec3::ZERO, Vec2::ZERO),
    ];
    let [slow, fast] = [5.0, 240.0].map(|rate| walk(&level, &script, 3.0, rate));
    assert!(slow.distance(fast) < 0.01);
    assert!((slow.y - 2.7).abs() < 0.01, "on top of the stairs: {slow}");
    assert!((-8.0..-7.5).contains(&slow.z) && slow.x > 7.0, "along the wall: {slow}");
}

#[test]
fn no_speed_tunnels_through_a_thin_wall_at_three_frames_a_second() {
    let end =
        walk(&(floor(40.0) + &wall([-30.0, 30.0], [0.0, 9.0], -8.0)), &[Hold(3000, Vec3::Z, Vec2::ZERO)], 5000.0, 3.0);
    assert!((-8.0..-7.5).contains(&end.z) && (end.y - 1.7).abs() < 0.01, "{end}");
}

#[test]
fn a_ledge_higher_than_a_step_is_a_wall() {
    let end = walk(
        &(floor(40.0) + &block([-9.0, 0.0, -20.0], [9.0, 1.0, -5.0])),
        &[Hold(5000, Vec3::Z, Vec2::ZERO)],
        3.0,
        30.0,
    );
    assert!(end.z > -5.0 && (end.y - 1.7).abs() < 0.01, "{end}");
}
