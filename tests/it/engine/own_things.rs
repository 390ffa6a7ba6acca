//! What is a player's own stays out of the states that they share, and a menu does only what they meant.

use model::{Action, Event, Observe, Phase, Preferences, Start, Step};
use wire::{Encoding, Request};

use super::{Play, on};
use crate::support::freedoom2;

impl Play {
    /// Sends a request with no tics.
    fn reopen(&mut self, preferences: Option<Preferences>) -> Preferences {
        let observe = Observe { preferences: true, ..Observe::default() };
        let step = Step { start: Start::State(self.state.clone()), preferences, observe, ..Step::default() };
        self.reply = self.instance.step(&Request::new(step, Encoding::None)).unwrap();
        self.observation.preferences.unwrap()
    }

    fn click(&mut self, x: i16, y: i16) -> &mut Self {
        self.send([Event::Click(x, y)])
    }
}

fn playing() -> Play {
    let mut play = Play::new(freedoom2(), on("MAP01"));
    play.wait(10);
    play
}

#[test]
fn a_state_that_is_opened_keeps_nothing_of_the_last_players() {
    let [mine, theirs] = [("MINE", Action::Gamma), ("SECRET", Action::Detail)].map(|(name, option)| {
        let mut play = playing();
        play.tap(option)
            .wait(200)
            .tap(Action::QuickSave)
            .tap(Action::Confirm)
            .write(name)
            .tap(Action::Confirm);
        play.tap(Action::Menu).send([Event::Slot(3, name.into())]);
        assert!(play.interface.menu && play.reopen(None).quick_save == Some(0));
        let (state, world_hash) = (play.state.clone(), play.world_hash);
        assert_eq!(play.reopen(Some(Preferences::default())), Preferences::default());
        assert!(!play.interface.menu && play.world_hash == world_hash);
        [state, play.state.clone()]
    });
    assert!(mine[0] != theirs[0] && mine[1] == theirs[1]);
}

#[test]
fn preferences_take_effect_and_are_checked() {
    let mut play = playing();
    let chosen = Preferences { music_volume: 0, gamma: 4, quick_save: Some(5), ..Preferences::default() };
    assert_eq!(play.reopen(Some(chosen)), chosen);
    assert_eq!(play.music.as_ref().unwrap().volume, 0);
    play.tap(Action::QuickLoad).tap(Action::Confirm);
    assert_eq!(play.effects(), [model::EffectKind::Load { slot: 5 }]);

    let step = Step { preferences: Some(Preferences { view_size: 12, ..chosen }), ..Step::default() };
    let refusal = play.instance.step(&Request::new(step, Encoding::None)).unwrap_err();
    assert_eq!(refusal.to_string(), "preferences: view_size is 12, but it goes from 3 to 11");
}

#[test]
fn only_yes_means_yes() {
    let typed = |action, letter: &str| vec![Event::Down(action), Event::Text(letter.into())];
    for (answer, phase, is_still_asked) in [
        (typed(Action::Use, " "), Phase::Level, false),
        (typed(Action::Fire, "n"), Phase::Level, false),
        (vec![Event::Down(Action::Fire)], Phase::Level, true),
        (vec![Event::Down(Action::Erase)], Phase::Level, false),
        (vec![Event::Click(160, 100)], Phase::Level, false),
        (typed(Action::Forward, "y"), Phase::Title, false),
        (vec![Event::Down(Action::Confirm)], Phase::Title, false),
    ] {
        let mut play = playing();
        play.tap(Action::EndGame).send(answer.clone());
        assert_eq!((play.phase, play.interface.menu), (phase, is_still_asked), "{answer:?}");
    }
}

#[test]
fn a_click_chooses_what_is_under_it_and_elsewhere_shuts_the_menu() {
    let mut play = playing();
    assert!(!play.click(160, 80).interface.menu);
    // Options, and in it Messages and the view's slider.
    play.tap(Action::Menu).click(150, 95).click(100, 60).click(70, 108).click(70, 108).click(170, 108);
    assert_eq!(play.reopen(None), Preferences { messages: false, view_size: 9, ..Preferences::default() });
    assert!(play.interface.menu && !play.click(5, 190).interface.menu);
}

#[test]
fn the_rules_of_a_game_begun_from_the_menu_can_be_observed() {
    let mut play = playing();
    play.taps(&[Action::Menu, Action::Confirm, Action::Back, Action::Confirm]);
    let observe = Observe { rules: true, ..Observe::default() };
    let step = Step { start: Start::State(play.state.clone()), observe, ..Step::default() };
    let rules = play.instance.step(&Request::new(step, Encoding::None)).unwrap().outcome.observation.rules;
    assert_eq!(rules, Some(model::NewGame { skill: 4, ..on("MAP01") }));
}
