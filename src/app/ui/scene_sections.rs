//! The panel's sections that edit the scene file: its views and its lights.

use super::widgets::{CAUTION, MAX_ROWS, number, point, row, toggle};
use crate::app::keys::Action;
use crate::frame::{Overlay, Settings};
use crate::level::{Bookmark, Light, LightFalloff, LightShape, Orbit};
use crate::platform::IS_BROWSER;
use crate::save::ViewChange;
use crate::session::{Session, SessionAction};
use egui::{Button, RichText, TextEdit, Ui};
use glam::{DVec3, Vec3};

/// A name while it is typed. Each keystroke renames the view, so that a save or a click elsewhere loses nothing.
pub(super) struct Renaming {
    index: usize,
    typed: String,
    /// The view goes back to this while the typed name is empty or another's.
    before: String,
}

impl Renaming {
    fn refusal(&self, views: &[Bookmark]) -> Option<&'static str> {
        let name = self.typed.trim();
        let is_taken = views.iter().enumerate().any(|(index, view)| index != self.index && view.name == name);
        is_taken.then_some("Another view has this name.").or(name.is_empty().then_some("A view needs a name."))
    }

    fn name(&self, views: &[Bookmark]) -> &str {
        if self.refusal(views).is_some() { &self.before } else { self.typed.trim() }
    }
}

pub(super) fn views(ui: &mut Ui, session: &mut Session, renaming: &mut Option<Renaming>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        actions.extend(ui.button("save this view").on_hover_text("B").clicked().then_some(Action::SaveView));
        actions.extend(toggle(ui, session.pilot.is_touring(), "tour").then_some(Action::Session(SessionAction::Tour)));
        actions
            .extend(toggle(ui, session.pilot.walker.is_some(), "walk").then_some(Action::Session(SessionAction::Walk)));
    });
    let (views, mut edits) = (session.document.views(), Vec::new());
    for (index, view) in views.iter().enumerate().take(MAX_ROWS) {
        ui.horizontal(|ui| {
            let go =
                ui.add(Button::new((index + 1).to_string()).min_size(egui::vec2(26.0, 0.0))).on_hover_text("go there");
            actions.extend(go.clicked().then_some(Action::Session(SessionAction::GoToView(index))));
            let own = renaming.as_ref().filter(|renaming| renaming.index == index);
            let mut typed = own.map_or(&view.name, |own| &own.typed).clone();
            let field = ui.add(TextEdit::singleline(&mut typed).desired_width(ui.available_width() - 118.0));
            if field.changed() {
                let before = own.map_or(&view.name, |own| &own.before).clone();
                let name = renaming.insert(Renaming { index, typed, before }).name(views);
                edits.extend((name != view.name).then(|| (index, ViewChange::Rename(name.into()))));
            }
            renaming.take_if(|renaming| renaming.index == index && !field.has_focus());
            // The browser's one font has no arrows.
            let [up, down] = if IS_BROWSER { ["‹", "›"] } else { ["↑", "↓"] };
            for (text, lower) in [(up, index), (down, index + 1)] {
                if ui
                    .add_enabled((1..views.len()).contains(&lower), Button::new(RichText::new(text).monospace()))
                    .clicked()
                {
                    edits.push((lower, ViewChange::Raise));
                }
            }
            if ui.button(RichText::new("×").monospace()).on_hover_text("delete").clicked() {
                edits.push((index, ViewChange::Delete));
            }
        });
    }
    if let Some(refusal) = renaming.as_ref().and_then(|renaming| renaming.refusal(views)) {
        ui.colored_label(CAUTION, refusal);
    }
    for (index, change) in edits {
        session.document.view_list.edit(index, change);
    }
}

/// A light that is put at a point stands this far off its surface, as a share of its range.
const STAND_OFF: f32 = 0.1;
const USUAL_CONE: [f32; 2] = [20.0, 25.0];
const USUAL_SKY: Vec3 = Vec3::new(0.16, 0.22, 0.33);

pub(super) fn lights(ui: &mut Ui, session: &mut Session, settings: &mut Settings, actions: &mut Vec<Action>) {
    let Session { world, document, pilot, marks, .. } = session;
    let (eye, selected) = (world.coordinates.to_file(pilot.pose().eye), marks.light.get_or_insert(0));
    ui.horizontal(|ui| {
        if toggle(ui, settings.shows(Overlay::Lights), "show (L)") {
            settings.toggle(Overlay::Lights);
        }
        let meter = ui.button("meter").on_hover_text("expose for this view (Shift+L)");
        actions.extend(meter.clicked().then_some(Action::Session(SessionAction::Meter)));
        if ui.add_enabled(!document.lighting().lights.is_empty(), Button::new("remove all")).clicked() {
            document.delete_all_lights();
        }
    });
    let (ahead, unit) = (world.coordinates.up.to_file(pilot.pose().forward()), document.lighting().unit());
    row(ui, "add", |ui| {
        let lamp = Light::new(eye, world.extent.size / 5.0);
        let spot = Light { shape: LightShape::Spot { direction: ahead, cone: USUAL_CONE }, ..lamp };
        for (name, light) in [("point light", lamp), ("spot", spot), ("sun", Light::sun(ahead))] {
            if ui.button(name).on_hover_text("at the camera, shining the way that it looks").clicked() {
                *selected = document.lighting().lights.len();
                document.add_light(Light { intensity: 1.0 / unit, ..light });
                settings.show(Overlay::Lights, true);
            }
        }
    });
    let sky = row(ui, "sky", |ui| edit_sky(ui, document.lighting().sky, unit));
    if sky != document.lighting().sky {
        document.set_sky(sky);
    }
    if document.lighting().is_automatic {
        ui.weak("These lights are not in the scene file. Saving a change writes them all there.");
    }
    let lights = &document.lighting().lights;
    let Some(last) = lights.len().checked_sub(1) else { return };
    *selected = last.min(*selected);
    let is_deleted = row(ui, "light", |ui| {
        let mut number = *selected + 1;
        ui.add(egui::DragValue::new(&mut number).range(1..=last + 1).speed(0.1).suffix(format!(" of {}", last + 1)));
        *selected = number - 1;
        if ui.button("nearest").clicked() {
            let distance =
                |&index: &usize| if lights[index].is_sun() { f64::MAX } else { lights[index].position.distance(eye) };
            *selected = (0..=last).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
        }
        ui.button("delete").clicked()
    });
    let mut edited = edit(ui, lights[*selected], world.extent.size / 1000.0, ahead);
    let pick = marks.selection.as_ref().and_then(|selection| selection.pick.as_ref()).filter(|_| !edited.is_sun());
    let put = row(ui, "", |ui| ui.add_enabled(pick.is_some(), Button::new("put at the picked point")));
    if let Some(pick) = pick.filter(|_| put.clicked()) {
        let normal = pick.corners.scaled_normal().normalize_or_zero();
        let outward = normal * normal.dot(pilot.pose().eye - pick.point).signum();
        edited.position =
            world.coordinates.to_file(pick.point + outward * (STAND_OFF * edited.range).min(pick.distance / 4.0));
    }
    if is_deleted {
        document.delete_light(*selected);
    } else if edited != lights[*selected] {
        document.change_light(*selected, edited);
    }
}

/// `unit` brings the file's numbers to what the picture shows.
fn edit_sky(ui: &mut Ui, sky: Option<Vec3>, unit: f32) -> Option<Vec3> {
    let (mut is_stated, mut sky) = (sky.is_some(), sky.unwrap_or(USUAL_SKY / unit));
    ui.checkbox(&mut is_stated, "").on_hover_text("an even sky, in place of all the viewer's own light");
    for channel in (0..3).filter(|_| is_stated) {
        ui.add(egui::DragValue::new(&mut sky[channel]).range(0.0..=1e30).speed(0.005 / unit));
    }
    is_stated.then_some(sky)
}

/// `ahead` is the way that the camera looks.
fn edit(ui: &mut Ui, mut light: Light<DVec3>, step: f32, ahead: Vec3) -> Light<DVec3> {
    if !light.is_sun() {
        edit_lamp(ui, &mut light, step, ahead);
    }
    if let LightShape::Spot { direction, .. } | LightShape::Sun { direction } = &mut light.shape {
        let mut typed = direction.as_dvec3();
        if point(ui, "direction", &mut typed, 0.005) && typed.as_vec3().try_normalize().is_some() {
            *direction = typed.as_vec3();
        }
        if row(ui, "", |ui| ui.button("shine the way that the camera looks")).clicked() {
            *direction = ahead;
        }
    }
    if let LightShape::Spot { cone: [inner, outer], .. } = &mut light.shape {
        number(ui, "inner cone", inner, 0.0..=(*outer).into(), 0.2);
        number(ui, "outer cone", outer, inner.max(0.1).into()..=90.0, 0.2);
    }
    let speed = light.intensity.max(0.5) / 50.0;
    number(ui, "intensity", &mut light.intensity, 0.0..=1e30, speed);
    let mut color = light.color.to_array();
    row(ui, "colour", |ui| {
        if ui.color_edit_button_rgb(&mut color).changed() {
            light.color = color.into();
        }
        ui.checkbox(&mut light.shadow, "shadow");
    });
    light
}

/// What a light that has a position has beyond a sun.
fn edit_lamp(ui: &mut Ui, light: &mut Light<DVec3>, step: f32, ahead: Vec3) {
    point(ui, "position", &mut light.position, step);
    let is_switched = |ui: &mut Ui, mut is_on: bool, text| ui.checkbox(&mut is_on, text).changed().then_some(is_on);
    row(ui, "", |ui| {
        if let Some(is_spot) = is_switched(ui, light.shape != LightShape::Point, "spot") {
            light.shape =
                if is_spot { LightShape::Spot { direction: ahead, cone: USUAL_CONE } } else { LightShape::Point };
        }
        if let Some(is_physical) = is_switched(ui, light.falloff == LightFalloff::Physical, "physical") {
            light.falloff = if is_physical { LightFalloff::Physical } else { LightFalloff::Range };
        }
        // Only a physical light can do without a range.
        let is_physical = light.falloff == LightFalloff::Physical;
        let has_range = if is_physical { is_switched(ui, light.range.is_finite(), "range") } else { Some(true) };
        if has_range.is_some_and(|has_range| has_range != light.range.is_finite()) {
            light.range = if light.range.is_finite() { f32::INFINITY } else { 200.0 * step };
        }
        if let Some(orbits) = is_switched(ui, light.orbit.is_some(), "orbit") {
            light.orbit = orbits.then_some(Orbit { radius: light.range.min(200.0 * step) / 5.0, period: 6.0 });
        }
    });
    if light.range.is_finite() {
        number(ui, "range", &mut light.range, f64::from(step) / 100.0..=1e18, step);
    }
    if let Some(orbit) = &mut light.orbit {
        number(ui, "radius", &mut orbit.radius, 0.0..=1e18, step);
        number(ui, "period", &mut orbit.period, 0.01..=1e6, 0.05);
    }
}
