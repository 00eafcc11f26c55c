//! Fingers on a touch screen, and the gestures that they make.

use super::pointer::CLICK_SLACK;
use glam::{Vec2, Vec3};
use winit::event::{Touch, TouchPhase};

/// All places are in pixels.
pub(super) enum Gesture {
    Tap(Vec2),
    /// One finger has moved by this much.
    Drag(Vec2),
    /// A second finger has come down, and this is between the two.
    Hold(Vec2),
    /// Their middle has moved by `pixels`, and they are `spread` times as far apart.
    Pinch {
        pixels: Vec2,
        spread: f32,
    },
}

#[derive(Default)]
pub(super) struct Fingers {
    down: Vec<Finger>,
    /// Where the first came down, while that may still be a tap.
    tap: Option<Vec2>,
    /// The point of the level that two fingers hold.
    pub pivot: Option<Vec3>,
}

#[derive(Clone, Copy)]
struct Finger {
    id: u64,
    place: Vec2,
}

impl Fingers {
    /// A finger that comes down on the interface `is_taken`, and makes no gesture.
    pub fn follow(&mut self, touch: &Touch, is_taken: bool, pixels_per_point: f32) -> Option<Gesture> {
        let place = Vec2::new(touch.location.x as f32, touch.location.y as f32);
        if touch.phase == TouchPhase::Started && !is_taken {
            self.tap = self.down.is_empty().then_some(place);
            self.down.push(Finger { id: touch.id, place });
            return (self.down.len() == 2).then(|| Gesture::Hold(place.midpoint(self.down[0].place)));
        }
        let index = self.down.iter().position(|finger| finger.id == touch.id)?;
        if touch.phase != TouchPhase::Moved {
            self.down.remove(index);
            return self.tap.take().filter(|_| touch.phase == TouchPhase::Ended).map(Gesture::Tap);
        }
        // A finger wobbles more than a mouse.
        self.tap.take_if(|start| start.distance(place) > 2.0 * CLICK_SLACK * pixels_per_point);
        let before = std::mem::replace(&mut self.down[index].place, place);
        match self.down[..] {
            [_] => self.tap.is_none().then_some(Gesture::Drag(place - before)),
            [_, _] => {
                let [now, then] = [place, before].map(|own| own.distance(self.down[1 - index].place).max(1.0));
                Some(Gesture::Pinch { pixels: (place - before) / 2.0, spread: now / then })
            }
            _ => None,
        }
    }
}
