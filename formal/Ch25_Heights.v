(** Chapter 25: fractions of b bits, and how to show that all the weights of a
    network are among them. *)
From Lemmaformer Require Export Ch12_Padding Layers.

(** * What the statements speak of *)

(** x is a fraction u/v with |u| ≤ H and 1 ≤ v ≤ H. *)
Definition height_at_most (H x : R) : Prop :=
  exists u v : Z, x = IZR u / IZR v /\ Rabs (IZR u) <= H /\ 1 <= IZR v <= H.

(** The fractions of b bits are those of height at most 2^(b/2 − 1). *)
Definition fraction_of_bits (b : R) : R -> Prop :=
  height_at_most (Rpower 2 (b / 2 - 1)).

(** * Common denominators *)

(** x is a whole multiple of 1/z. *)
Definition on_scale (z x : R) : Prop := exists u : Z, x * z = IZR u.

Lemma on_scale_plus z x y : on_scale z x -> on_scale z y -> on_scale z (x + y).
Proof.
  intros [u E] [v F].
  exists (u + v)%Z.
  rewrite plus_IZR.
  lra.
Qed.

Lemma on_scale_times z n x : on_scale z x -> on_scale z (IZR n * x).
Proof.
  intros [u E].
  exists (n * u)%Z.
  rewrite mult_IZR, <- E.
  ring.
Qed.

Lemma on_scale_opp z x : on_scale z x -> on_scale z (- x).
Proof.
  intros [u E].
  exists (- u)%Z.
  rewrite opp_IZR.
  lra.
Qed.

Lemma on_scale_minus z x y : on_scale z x -> on_scale z y -> on_scale z (x - y).
Proof.
  intros Hx Hy.
  now apply on_scale_plus, on_scale_opp.
Qed.

Lemma on_scale_count z n x : on_scale z x -> on_scale z (INR n * x).
Proof.
  rewrite INR_IZR_INZ.
  apply on_scale_times.
Qed.

Lemma on_scale_whole z n : on_scale z 1 -> on_scale z (IZR n).
Proof.
  rewrite <- (Rmult_1_r (IZR n)).
  apply on_scale_times.
Qed.

Lemma on_scale_natural z n : on_scale z 1 -> on_scale z (INR n).
Proof.
  rewrite INR_IZR_INZ.
  apply on_scale_whole.
Qed.

(** * Heights *)

Lemma height_weaken H H' x :
  H <= H' -> height_at_most H x -> height_at_most H' x.
Proof.
  intros larger (u & v & E & Hu & Hv).
  exists u, v.
  lra.
Qed.

Lemma height_opp H x : height_at_most H x -> height_at_most H (- x).
Proof.
  intros (u & v & E & Hu & Hv).
  exists (- u)%Z, v.
  rewrite opp_IZR, Rabs_Ropp.
  lra.
Qed.

(** The quotient of two multiples of 1/z that are at most A in size. *)
Lemma height_of_quotient z A x y : 0 < z -> on_scale z x -> on_scale z y ->
  - A <= x <= A -> 0 < y <= A -> height_at_most (A * z) (x / y).
Proof.
  intros Hz [u E] [v F] Hx Hy.
  exists u, v.
  assert (1 <= IZR v) by (apply IZR_le, (Zlt_le_succ 0), lt_IZR; nra).
  rewrite <- E, <- F in *.
  split; [field; lra|].
  split; [apply Rabs_le|]; nra.
Qed.

Lemma height_of_multiple z A x : 0 < z -> on_scale z 1 -> on_scale z x ->
  1 <= A -> - A <= x <= A -> height_at_most (A * z) x.
Proof.
  intros Hz one multiple HA Hx.
  replace x with (x / 1) by lra.
  apply height_of_quotient; (assumption || lra).
Qed.

Lemma height_of_whole H n : 1 <= H -> - H <= IZR n <= H ->
  height_at_most H (IZR n).
Proof.
  intros HH range%Rabs_le.
  exists n, 1%Z.
  lra.
Qed.

Lemma height_of_natural H n : 1 <= H -> INR n <= H -> height_at_most H (INR n).
Proof.
  pose proof (pos_INR n).
  rewrite INR_IZR_INZ in *.
  intros.
  apply height_of_whole; lra.
Qed.

(** * All the weights of a network *)

Section Weights.
Variable P : R -> Prop.

(** P holds of every weight, in range or not. *)
Definition layer_in (F : FeedForward R) : Prop :=
  forall r i, P (W1 F r i) /\ P (b1 F r) /\ P (W2 F i r) /\ P (b2 F i).
Definition head_in (h : Head R) : Prop :=
  forall a i, P (WK h a i) /\ P (WQ h a i) /\ P (WV h a i) /\ P (WO h i a).

Lemma listed_in r c A :
  (forall a i, (a < r)%nat -> P (A a i)) -> Forall P (listed r c A).
Proof.
  intros each.
  apply Forall_flat_map, Forall_forall.
  intros a Ha%in_range.
  apply Forall_map, Forall_forall.
  auto.
Qed.

Hypothesis zero : P 0.

(** Padding adds only zeros. *)
Lemma padded_weights d L H m D W g :
  (forall j i, (j < L)%nat -> P (encoding g j i)) ->
  (forall B, In B (blocks g) -> layer_in (mlp B) /\ Forall head_in (heads B)) ->
  Forall P (all_weights d L (padded_network H m D W g)).
Proof.
  intros encoded each.
  assert (cut : forall n r x, P x -> P (only_below n r x)).
  { intros n r x Px.
    unfold only_below.
    now destruct (r <? n)%nat. }
  apply Forall_app.
  split; [now apply listed_in|].
  apply Forall_flat_map, Forall_map, Forall_forall.
  intros B member%in_filled.
  assert (layer_in (mlp B) /\ Forall head_in (heads B)) as [layer all_heads].
  { destruct member as [old | ->]; [auto|].
    now repeat split; try constructor. }
  apply Forall_app.
  split.
  - apply Forall_flat_map, Forall_map, Forall_forall.
    intros h Hh%in_filled.
    assert (head : head_in h).
    { destruct Hh as [old | ->]; [|now repeat split].
      now apply (proj1 (Forall_forall _ _) all_heads). }
    unfold head_weights.
    rewrite !Forall_app.
    repeat split; apply listed_in; intros a i _; try apply cut; apply head.
  - unfold layer_weights.
    rewrite !Forall_app, !Forall_map.
    repeat split.
    + apply listed_in.
      intros r i _.
      apply layer.
    + apply Forall_forall.
      intros r _.
      apply (layer r O).
    + apply listed_in.
      intros i r _.
      apply cut, layer.
    + apply Forall_forall.
      intros i _.
      apply (layer O i).
Qed.
End Weights.
