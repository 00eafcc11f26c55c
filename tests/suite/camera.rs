//! The smoothed camera, through its public interface.

use abtview::camera::{Controls, FlyCamera, FlySettings, Pose};
use abtview::glam::{Vec2, Vec3};
use std::time::Duration;

#[test]
fn a_curve_ends_at_the_very_same_pose_however_its_time_is_cut_into_frames() {
    let [whole, uneven, tiny] = [2_000_000, 15_625, 400].map(|microseconds| {
        let (mut camera, controls) = (FlyCamera::new(&Pose::default()), Controls::new(Vec3::Z, Vec2::new(0.5, 0.1)));
        for _ in 0..2_000_000 / microseconds {
            camera.advance(Duration::from_micros(microseconds), &controls, &FlySettings::new(10.0, 0.1));
        }
        camera.pose()
    });
    assert!(whole.eye.x < -5.0 && whole.eye.y > 1.0 && whole.eye.z < -10.0, "forward, left and up: {whole:?}");
    assert_eq!([uneven, tiny], [whole; 2]);
}

#[test]
fn velocity_reaches_63_percent_after_one_time_constant_and_fades_alike() {
    let (mut camera, settings) = (FlyCamera::new(&Pose::default()), FlySettings::new(10.0, 0.2));
    let mut speed_after = |milliseconds: u64, travel| {
        let controls = Controls::new(travel, Vec2::ZERO);
        camera.advance(Duration::from_millis(milliseconds - 1), &controls, &settings);
        let before = camera.pose().eye;
        camera.advance(FlyCamera::STEP, &controls, &settings);
        before.distance(camera.pose().eye) / FlyCamera::STEP.as_secs_f32()
    };
    let speeds = [speed_after(200, Vec3::Z), speed_after(3000, Vec3::Z), speed_after(200, Vec3::ZERO)];
    assert!(Vec3::from(speeds).abs_diff_eq(Vec3::new(6.32, 10.0, 3.68), 0.01), "{speeds:?}");
}

#[test]
fn a_turn_is_smoothed_exponentially_and_comes_to_rest() {
    for (smoothing, expected) in [(0.2, 1.0 - (-1.0_f32).exp()), (0.0, 1.0)] {
        let (mut camera, settings) = (FlyCamera::new(&Pose::default()), FlySettings::new(1.0, smoothing));
        camera.turn(Vec2::X);
        camera.advance(Duration::from_millis(200), &Controls::default(), &settings);
        assert!((camera.pose().yaw - expected).abs() < 1e-4);
        camera.advance(Duration::from_secs(3), &Controls::default(), &settings);
        assert!(camera.is_at_rest());
    }
}

#[test]
fn looking_straight_down_puts_minus_z_at_the_top() {
    let up = Pose::looking_at(Vec3::Y, Vec3::ZERO).rotation() * Vec3::Y;
    assert!(up.distance(Vec3::NEG_Z) < 1e-6);
}
