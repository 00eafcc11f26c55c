//! What a key or a button can ask for, and what that does. No match here has a catch-all.

use super::{Session, Walker};
use crate::frame::{Cull, Overlay, Settings};
use clap::ValueEnum;

/// Needs no level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsAction {
    ToggleCulling,
    NextCullMode,
    Toggle(Overlay),
    SwitchTree,
    NextShading,
    NextBackfaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionAction {
    Freeze,
    TreeDepth(isize),
    Walk,
    GoToView(usize),
    Tour,
    Restart,
    PauseLights,
    /// The selection, or else the level.
    Frame,
    HideSelection,
    IsolateSelection,
    ShowAll,
    Ruler,
}

impl SettingsAction {
    pub fn apply(self, settings: &mut Settings) {
        match self {
            Self::ToggleCulling if settings.cull == Cull::None => settings.cull = settings.cull_when_on,
            Self::ToggleCulling => settings.cull_when_on = std::mem::replace(&mut settings.cull, Cull::None),
            Self::NextCullMode => {
                settings.cull = Some(next(settings.cull)).filter(|&cull| cull != Cull::None).unwrap_or(Cull::Frustum)
            }
            Self::Toggle(overlay) => settings.toggle(overlay),
            Self::SwitchTree => settings.tree = next(settings.tree),
            Self::NextShading => settings.shading = next(settings.shading),
            Self::NextBackfaces => settings.backfaces = next(settings.backfaces),
        }
    }
}

impl SessionAction {
    /// The error says why nothing happened.
    pub fn apply(self, session: &mut Session, settings: &mut Settings) -> Result<(), String> {
        match self {
            Self::Freeze => {
                session.frozen = session.frozen.xor(Some(session.pilot.pose()));
                settings.show(Overlay::Frustum, session.frozen.is_some());
            }
            Self::TreeDepth(step) => {
                let leaves = session.world.forest(settings.tree).depth();
                let depth = settings.tree_depth.unwrap_or(leaves).saturating_add_signed(step).max(1);
                settings.tree_depth = (depth < leaves).then_some(depth);
                settings.show(Overlay::Tree, true);
            }
            Self::Walk => {
                session.pilot.walker = session.pilot.walker.is_none().then(|| Walker::new(session.eye_height()))
            }
            Self::GoToView(index) => {
                let views = session.views_or_chosen(settings.fov);
                let view = views.get(index).ok_or_else(|| format!("there is no view {}; B saves one", index + 1))?;
                session.pilot.glide_to(&session.world.pose_of(view));
            }
            Self::Tour => {
                let views = session.views_or_chosen(settings.fov);
                session.pilot.toggle_tour(&session.world, views.iter().map(|view| session.world.pose_of(view)));
            }
            Self::Restart => session.pilot.jump_to(&session.home),
            Self::PauseLights => session.pilot.is_time_paused ^= true,
            Self::Frame => session.frame(settings.fov),
            Self::HideSelection | Self::IsolateSelection => {
                let selection = session.marks.selection.as_ref().ok_or("nothing is selected; a click selects")?;
                session.hide(selection.pick.object.clone(), self == Self::IsolateSelection);
            }
            Self::ShowAll => {
                session.show_all();
                settings.section = None;
            }
            Self::Ruler => session.marks.ruler = session.marks.ruler.is_none().then(Vec::new),
        }
        Ok(())
    }
}

/// The value after this one, going round.
fn next<T: ValueEnum + Copy + PartialEq>(value: T) -> T {
    T::value_variants().iter().copied().cycle().skip_while(|&other| other != value).nth(1).unwrap_or(value)
}
