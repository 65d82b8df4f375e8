(** Chapter 24: a path through the cells of a patch, and the addresses by which
    the network tells patches and places apart. All of it is in whole numbers.

    A cell is a function c, and [c e] is its coordinate on axis e. *)
From Lemmaformer Require Import Sums.
Local Open Scope nat_scope.

(** The first n coordinates are below P. *)
Definition within (P n : nat) (c : nat -> nat) : Prop :=
  forall e, e < n -> c e < P.

(** The two cells are equal, or differ by 1 in one of their n coordinates. *)
Definition touch (n : nat) (c c' : nat -> nat) : Prop :=
  exists e', c e' <= S (c' e') /\ c' e' <= S (c e') /\
    forall e, e < n -> e <> e' -> c e = c' e.

Lemma within_fewer P n c : within P (S n) c -> within P n c.
Proof.
  intros small e He.
  auto.
Qed.

(** A number below m · n is a · n + b, with a below m and b below n. *)
Lemma two_digits m n t : t < m * n ->
  t / n < m /\ t mod n < n /\ t = t / n * n + t mod n.
Proof.
  intros Ht.
  assert (Hn : n <> 0) by (intros ->; lia).
  split; [apply Nat.div_lt_upper_bound; lia|].
  split; [now apply Nat.mod_upper_bound|].
  rewrite Nat.mul_comm.
  now apply Nat.div_mod.
Qed.

Lemma two_digits_below m n a b : a < m -> b < n -> a * n + b < m * n.
Proof. nia. Qed.

(** The first digit decides which number is smaller, and then the second. *)
Lemma two_digits_order m n s t : s < t < m * n ->
  s / n < t / n \/ s / n = t / n /\ s mod n < t mod n.
Proof.
  intros range.
  destruct (two_digits m n s) as (_ & Hs & split_s); [lia|].
  destruct (two_digits m n t) as (_ & Ht & split_t); [lia|].
  revert Hs Ht split_s split_t.
  generalize (s / n) (t / n) (s mod n) (t mod n).
  intros a a' b b' ? ? -> ->.
  destruct (Nat.lt_total a a') as [? | [-> | ?]]; [lia | lia | nia].
Qed.

(** * The path *)

(** Every other run through the old order goes backwards. *)
Definition turned (k count t : nat) : nat :=
  if Nat.even k then t else count - 1 - t.

(** Cell number t of the path through a patch with n axes.
    Python: [digits.snake]. *)
Fixpoint snake (P n t e : nat) : nat :=
  match n with
  | 0 => 0
  | S m => let k := t / P ^ m in
      if e =? m then k else snake P m (turned k (P ^ m) (t mod P ^ m)) e
  end.

(** How many steps of the path lead to the cell c. *)
Fixpoint position (P n : nat) (c : nat -> nat) : nat :=
  match n with
  | 0 => 0
  | S m => c m * P ^ m + turned (c m) (P ^ m) (position P m c)
  end.

Lemma turned_below k count t : t < count -> turned k count t < count.
Proof.
  unfold turned.
  destruct Nat.even; lia.
Qed.

Lemma position_below P n c : within P n c -> position P n c < P ^ n.
Proof.
  induction n as [|n IH]; intros small; cbn [position Nat.pow]; [lia|].
  apply two_digits_below; auto using turned_below, within_fewer.
Qed.

Lemma position_ext P n c c' :
  (forall e, e < n -> c e = c' e) -> position P n c = position P n c'.
Proof.
  induction n as [|n IH]; intros same; cbn [position]; [reflexivity|].
  rewrite IH, same; auto.
Qed.

Lemma snake_on_a_run P m k t e : t < P ^ m ->
  snake P (S m) (k * P ^ m + t) e =
  if e =? m then k else snake P m (turned k (P ^ m) t) e.
Proof.
  intros Ht.
  cbn [snake].
  now destruct (quotient_and_rest k _ _ Ht) as [-> ->].
Qed.

(** The path visits every cell of the patch. *)
Lemma snake_visits P n c e :
  within P n c -> e < n -> snake P n (position P n c) e = c e.
Proof.
  induction n as [|n IH]; intros small He; [lia|].
  apply within_fewer in small.
  pose proof (position_below P n c small).
  cbn [position].
  rewrite snake_on_a_run by now apply turned_below.
  destruct (Nat.eqb_spec e n) as [-> | other]; [reflexivity|].
  rewrite <- IH by (assumption || lia).
  f_equal.
  unfold turned.
  destruct Nat.even; lia.
Qed.

Lemma touch_sym n c c' : touch n c c' -> touch n c' c.
Proof.
  intros (e' & up & down & same).
  exists e'.
  repeat split; auto using eq_sym.
Qed.

(** Each of its cells touches the one before. *)
Lemma snake_touches P n : forall t,
  S t < P ^ n -> touch n (snake P n t) (snake P n (S t)).
Proof.
  induction n as [|n IH]; intros t Ht; cbn [Nat.pow] in Ht; [lia|].
  destruct (two_digits P (P ^ n) t) as (_ & Hs & split_t); [lia|].
  revert Hs split_t.
  generalize (t / P ^ n) (t mod P ^ n).
  intros k s Hs ->.
  destruct (Nat.eq_dec (S s) (P ^ n)) as [last | inside].
  - (* At the end of a run, it takes a step along the new axis. *)
    replace (S (k * P ^ n + s)) with (S k * P ^ n + 0) by lia.
    exists n.
    rewrite !snake_on_a_run, Nat.eqb_refl by lia.
    repeat split; [lia..|].
    intros e _ other%Nat.eqb_neq.
    rewrite !snake_on_a_run, other by lia.
    f_equal.
    unfold turned.
    rewrite Nat.even_succ, <- Nat.negb_even.
    destruct Nat.even; simpl; lia.
  - (* Within a run, it follows the old order, forwards or backwards. *)
    assert (old : touch n (snake P n (turned k (P ^ n) s))
                          (snake P n (turned k (P ^ n) (S s)))).
    { unfold turned.
      destruct Nat.even; [apply IH; lia|].
      replace (P ^ n - 1 - s) with (S (P ^ n - 1 - S s)) by lia.
      apply touch_sym, IH.
      lia. }
    destruct old as (e' & up & down & same).
    rewrite <- Nat.add_succ_r.
    exists e'.
    rewrite !snake_on_a_run by lia.
    repeat split; [destruct (e' =? n); lia..|].
    intros e He other.
    rewrite !snake_on_a_run by lia.
    destruct (Nat.eqb_spec e n); [reflexivity | apply same; lia].
Qed.

(** The cell at the place b of the patch a. A coordinate that would exceed
    M − 1 is replaced by M − 1. *)
Definition cell_of (M P : nat) (a b : nat -> nat) (e : nat) : nat :=
  Nat.min (P * a e + b e) (M - 1).

Lemma cells_touch M P n a b b' :
  touch n b b' -> touch n (cell_of M P a b) (cell_of M P a b').
Proof.
  intros (e' & up & down & same).
  exists e'.
  unfold cell_of.
  repeat split; [lia..|].
  intros e He other.
  now rewrite same.
Qed.

(** * Addresses *)

(** The number with the n digits c in base B, the last being the highest. *)
Fixpoint numeral (B n : nat) (c : nat -> nat) : nat :=
  match n with 0 => 0 | S m => c m * B ^ m + numeral B m c end.

(** Digit e of the number t, which has n digits in base P. *)
Fixpoint digit_of (P n t e : nat) : nat :=
  match n with
  | 0 => 0
  | S m => if e =? m then t / P ^ m else digit_of P m (t mod P ^ m) e
  end.

(** The coordinates as digits in base B, with the one on axis [own] doubled.
    Python: [DigitTable.address]. *)
Definition address (B n own : nat) (c : nat -> nat) : nat :=
  numeral B n (fun e => if e =? own then 2 * c e else c e).

Lemma numeral_ext B n c c' :
  (forall e, e < n -> c e = c' e) -> numeral B n c = numeral B n c'.
Proof.
  induction n as [|n IH]; intros same; cbn [numeral]; [reflexivity|].
  rewrite IH, same; auto.
Qed.

Lemma numeral_below B n c : within B n c -> numeral B n c < B ^ n.
Proof.
  induction n as [|n IH]; intros small; cbn [numeral Nat.pow]; [lia|].
  apply two_digits_below; auto using within_fewer.
Qed.

Lemma digit_of_numeral P n c e :
  within P n c -> e < n -> digit_of P n (numeral P n c) e = c e.
Proof.
  induction n as [|n IH]; intros small He; [lia|].
  apply within_fewer in small.
  cbn [numeral digit_of].
  destruct (quotient_and_rest (c n) _ _ (numeral_below _ _ _ small))
    as [-> ->].
  destruct (Nat.eqb_spec e n) as [-> | other]; [reflexivity|].
  apply IH; [exact small | lia].
Qed.

Lemma digits_within P n : forall t, t < P ^ n -> within P n (digit_of P n t).
Proof.
  induction n as [|n IH]; intros t Ht e He; [lia|].
  destruct (two_digits P (P ^ n) t Ht) as (first & rest & _).
  cbn [digit_of].
  destruct (Nat.eqb_spec e n); [exact first|].
  apply IH; lia.
Qed.

Lemma address_ext B n own c c' :
  (forall e, e < n -> c e = c' e) -> address B n own c = address B n own c'.
Proof.
  intros same.
  apply numeral_ext.
  intros e He.
  now rewrite same.
Qed.

Lemma address_S B n own c : address B (S n) own c =
  (if n =? own then 2 * c n else c n) * B ^ n + address B n own c.
Proof. reflexivity. Qed.

Lemma address_value B n own c : own < n ->
  address B n own c = numeral B n c + c own * B ^ own.
Proof.
  induction 1 as [|n later IH]; rewrite address_S; cbn [numeral].
  - rewrite Nat.eqb_refl.
    unfold address.
    rewrite (numeral_ext _ _ _ c); [lia|].
    intros e He.
    destruct (Nat.eqb_spec e own); lia.
  - rewrite IH.
    destruct (Nat.eqb_spec n own); lia.
Qed.

(** Even a doubled digit is below the base, so nothing carries. *)
Lemma address_below B P n own c :
  2 * P <= B -> within P n c -> address B n own c < B ^ n.
Proof.
  intros HB small.
  apply numeral_below.
  intros e He%small.
  destruct (e =? own); lia.
Qed.

(** So the addresses of the cells rise with their numbers in base P. *)
Lemma addresses_rise B P n own : 2 * P <= B -> forall s t, s < t < P ^ n ->
  address B n own (digit_of P n s) < address B n own (digit_of P n t).
Proof.
  intros HB.
  induction n as [|n IH]; intros s t range; [simpl in range; lia|].
  assert (top : forall t, address B (S n) own (digit_of P (S n) t) =
    (if n =? own then 2 * (t / P ^ n) else t / P ^ n) * B ^ n +
    address B n own (digit_of P n (t mod P ^ n))).
  { intros x.
    rewrite address_S.
    cbn [digit_of].
    rewrite Nat.eqb_refl.
    f_equal.
    apply address_ext.
    intros e He.
    destruct (Nat.eqb_spec e n); lia. }
  rewrite !top.
  clear top.
  cbn [Nat.pow] in range.
  destruct (two_digits P (P ^ n) s) as (_ & Hs & _); [lia|].
  destruct (two_digits P (P ^ n) t) as (_ & Ht & _); [lia|].
  destruct (two_digits_order P (P ^ n) s t range) as [first | [-> second]].
  - apply Nat.lt_lt_add_r, two_digits_below.
    + destruct (n =? own); lia.
    + now apply (address_below B P), digits_within.
  - apply Nat.add_lt_mono_l, IH.
    now split.
Qed.
