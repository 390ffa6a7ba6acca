//! A sector's type: one of vanilla's below 32, and from there on Boom's and MBF21's bit fields.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectorType(pub i16);

/// What a sector does by itself from the level's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Habit {
    Flash,
    Strobe { is_fast: bool, is_in_step: bool },
    Glow,
    Flicker,
    CloseIn30Seconds,
    OpenIn5Minutes,
}

/// What a sector does to a player on its floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// So much every 32 tics, unless a suit stops it.
    Damage(u8),
    /// 20, which now and then gets through a suit.
    LeakingDamage,
    /// 20, whatever is worn, and the level ends when the player is nearly dead.
    DamageAndExit,
    DeathUnlessProtected,
    Death,
    DeathOfAllAndExit {
        is_secret: bool,
    },
}

impl SectorType {
    /// The bits that hold one of vanilla's numbers.
    const NUMBER: i16 = 0x1f;
    const DAMAGE: i16 = 0x60;
    const SECRET: i16 = 0x80;
    const FRICTION: i16 = 0x100;
    const PUSH: i16 = 0x200;
    const DEATH: i16 = 0x1000;
    const KILLS_MONSTERS: i16 = 0x2000;

    /// Boom loses these when a timed door starts. dsda-doom keeps them apart from the type, and so keeps them.
    pub const LASTING: i16 = Self::SECRET | Self::FRICTION | Self::PUSH;

    const VANILLA_SECRET: i16 = 9;
    const STROBE_AND_DAMAGE: i16 = 4;

    fn is_generalised(self) -> bool {
        self.0 > Self::NUMBER
    }

    pub fn habit(self) -> Option<Habit> {
        Some(match self.0 & Self::NUMBER {
            1 => Habit::Flash,
            2 | Self::STROBE_AND_DAMAGE => Habit::Strobe { is_fast: true, is_in_step: false },
            3 => Habit::Strobe { is_fast: false, is_in_step: false },
            8 => Habit::Glow,
            10 => Habit::CloseIn30Seconds,
            12 => Habit::Strobe { is_fast: false, is_in_step: true },
            13 => Habit::Strobe { is_fast: true, is_in_step: true },
            14 => Habit::OpenIn5Minutes,
            17 => Habit::Flicker,
            _ => return None,
        })
    }

    /// What is left once its habit has begun.
    #[must_use]
    pub fn once_begun(self) -> Self {
        match self.habit() {
            None => self,
            Some(Habit::CloseIn30Seconds | Habit::OpenIn5Minutes) => Self(self.0 & Self::LASTING),
            _ if self.0 & Self::NUMBER == Self::STROBE_AND_DAMAGE => {
                Self(self.without_number().0 | Self::DAMAGE)
            }
            _ => self.without_number(),
        }
    }

    /// What is left when a light starts. As in dsda-doom, a secret stays one.
    #[must_use]
    pub fn without_number(self) -> Self {
        Self(self.0 & !Self::NUMBER | if self.is_secret() { Self::SECRET } else { 0 })
    }

    /// Only MBF21 knows of `deaths`. Earlier rules read the same bits as damage.
    pub fn hazard(self, deaths: bool) -> Option<Hazard> {
        use Hazard::*;

        let field = (self.0 & Self::DAMAGE) as usize >> 5;
        match self.0 {
            5 => Some(Damage(10)),
            7 => Some(Damage(5)),
            Self::STROBE_AND_DAMAGE | 16 => Some(LeakingDamage),
            11 => Some(DamageAndExit),
            _ if !self.is_generalised() => None,
            _ if deaths && self.0 & Self::DEATH != 0 => Some(match field {
                0 => DeathUnlessProtected,
                1 => Death,
                _ => DeathOfAllAndExit { is_secret: field == 3 },
            }),
            _ => [None, Some(Damage(5)), Some(Damage(10)), Some(LeakingDamage)][field],
        }
    }

    pub fn is_secret(self) -> bool {
        self.0 == Self::VANILLA_SECRET || self.0 & Self::SECRET != 0
    }

    /// What is left once its secret has been found. A number of vanilla's does not come to life then.
    #[must_use]
    pub fn once_found(self) -> Self {
        Some(Self(self.0 & !Self::SECRET)).filter(|left| left.is_generalised()).unwrap_or(Self(0))
    }

    pub fn has_friction(self) -> bool {
        self.0 & Self::FRICTION != 0
    }

    pub fn has_push(self) -> bool {
        self.0 & Self::PUSH != 0
    }

    pub fn kills_monsters(self) -> bool {
        self.0 & Self::KILLS_MONSTERS != 0
    }
}
